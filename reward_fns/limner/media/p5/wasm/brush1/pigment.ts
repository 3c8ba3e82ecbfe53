// Mixing a wash into the canvas as p5.brush 1's shader does, for four pixels at a time.

import { Bitmap, clamp, nearest, pack, plus, times } from "../bitmap";
import { BAND_BYTES, SPECTRA, STEPS, lastBand, reflectance, reflected, split, square, storeLinear, toSrgb } from "../spectrum";
import { average, paint, surface } from "../surface";
import { sample, texture } from "../texture";
import { fieldsAt, grain } from "./noise";

// The pigment's colour is `base` plus each noise field times its own colour.
let base: v128, byField0: v128, byField1: v128, byField2: v128, byField3: v128;
let canvas: Bitmap = changetype<Bitmap>(0);

/** `source` is the resolved canvas, needed only where the mask does not lie pixel for pixel on it. */
export function usePigment(source: Bitmap, r: f32, g: f32, b: f32, wash: bool, turnR: f32, turnG: f32, turnB: f32): void {
  canvas = source;
  const colour = f32x4(r, g, b, 0);
  const fading = times(f32x4.sub(f32x4.splat(0.299 * r + 0.587 * g + 0.114 * b), colour), wash ? 0.25 : 0);
  const shift: f32 = wash ? 0.03 * abs(r - g - b) : 0;
  base = f32x4.add(colour, fading);
  byField0 = times(f32x4(Mathf.cos(10 * turnR), Mathf.cos(10 * turnG), Mathf.cos(10 * turnB), 0), shift);
  byField1 = times(f32x4(Mathf.sin(10 * turnR), Mathf.sin(10 * turnG), Mathf.sin(10 * turnB), 0), shift);
  byField2 = times(fading, Mathf.cos(3 * turnR));
  byField3 = times(fading, Mathf.sin(3 * turnR));
}

// Pixels waiting to be mixed: a row of four floats for each quantity, then each pixel's covered samples.
const QUEUE = memory.data(14 * 16, 16);
const UNDER = 0, OVER = 48, AMOUNT = 96, U = 112, V = 128, PIXEL = 144, COVERED = 160;
let waiting: usize = 0;

@inline
function enqueue(pixel: usize, covered: v128, under: u32, alpha: f32, u: f32, v: f32): void {
  const fields = fieldsAt(u, v);
  let colour = plus(base, byField0, v128.shuffle<f32>(fields, fields, 0, 0, 0, 0));
  colour = plus(colour, byField1, v128.shuffle<f32>(fields, fields, 1, 1, 1, 1));
  colour = plus(colour, byField2, v128.shuffle<f32>(fields, fields, 2, 2, 2, 2));
  colour = plus(colour, byField3, v128.shuffle<f32>(fields, fields, 3, 3, 3, 3));
  if (alpha > 0.7) colour = plus(colour, f32x4.add(colour, f32x4.splat(0.5)), f32x4.splat((0.7 - alpha) / 2));
  const lane = QUEUE + (waiting << 2);
  storeLinear(lane + UNDER, i32x4.shl(i32x4.extend_low_i16x8_u(i16x8.extend_low_i8x16_u(i32x4.splat(under))), 4));
  storeLinear(lane + OVER, nearest(times(clamp(colour, 0, 1), <f32>STEPS)));
  // Thick dark paint goes below zero, where the curve is a straight line. That darkens the other channels' bands too.
  const below = f32x4.pmin(f32x4.splat(0), colour);
  if (v128.any_true(i32x4.replace_lane(below, 3, 0))) {
    store<f32>(lane, load<f32>(lane, OVER) + f32x4.extract_lane(below, 0) / 12.92, OVER);
    store<f32>(lane, load<f32>(lane, OVER + 16) + f32x4.extract_lane(below, 1) / 12.92, OVER + 16);
    store<f32>(lane, load<f32>(lane, OVER + 32) + f32x4.extract_lane(below, 2) / 12.92, OVER + 32);
  }
  store<f32>(lane, 0.9 * alpha, AMOUNT);
  store<f32>(lane, u, U);
  store<f32>(lane, v, V);
  store<usize>(lane, pixel, PIXEL);
  v128.store(QUEUE + (waiting << 4), covered, COVERED);
  if (++waiting == 4) flushPigment();
}

// The share of white, cyan, magenta, yellow, red, green and blue in the colour under, then in the pigment.
const SHARES = memory.data(14 * 16, 16);

@inline
function withGrain(linear: v128, noise: v128): v128 {
  return clamp(plus(toSrgb(linear), noise, f32x4.splat(2.55)), 0, 255);
}

export function flushPigment(): void {
  const under = SHARES, over = SHARES + 112;
  split(QUEUE + UNDER, under);
  split(QUEUE + OVER, over);
  const one = f32x4.splat(1);
  const whiteUnder = v128.load(under), whiteOver = v128.load(over);
  // Each paint counts by its luminance and by the square of its amount.
  const amount = v128.load(QUEUE, AMOUNT);
  const ofOver = f32x4.mul(reflectance(whiteOver, over, lastBand), square(amount));
  const share = f32x4.div(ofOver, plus(ofOver, reflectance(whiteUnder, under, lastBand), square(f32x4.sub(one, amount))));
  const halfOver = times(share, 0.5), halfUnder = times(f32x4.sub(one, share), 0.5);
  let red = f32x4.splat(0), green = red, blue = red;
  for (let band = SPECTRA; band < lastBand; band += BAND_BYTES) {
    const a = reflectance(whiteUnder, under, band), b = reflectance(whiteOver, over, band);
    const fromUnder = f32x4.mul(f32x4.mul(halfUnder, b), square(f32x4.sub(one, a)));
    const absorption = f32x4.div(plus(fromUnder, f32x4.mul(halfOver, a), square(f32x4.sub(one, b))), f32x4.mul(a, b));
    const mixed = reflected(absorption);
    red = plus(red, mixed, v128.load32_splat(band, 28));
    green = plus(green, mixed, v128.load32_splat(band, 32));
    blue = plus(blue, mixed, v128.load32_splat(band, 36));
  }
  const u = v128.load(QUEUE, U), v = v128.load(QUEUE, V);
  v128.store(SHARES, withGrain(red, grain(u, v, 12.9898, 78.233, 43358.5453)));
  v128.store(SHARES, withGrain(green, grain(u, v, 7.9898, 58.233, 43213.5453)), 16);
  v128.store(SHARES, withGrain(blue, grain(u, v, 17.9898, 3.233, 33358.5453)), 32);
  for (let i: usize = 0; i < waiting; i++) {
    const lane = SHARES + (i << 2);
    const colour = f32x4(load<f32>(lane), load<f32>(lane, 16), load<f32>(lane, 32), 255);
    paint(load<usize>(QUEUE + (i << 2), PIXEL), colour, v128.load(QUEUE + (i << 4), COVERED));
  }
  waiting = 0;
}

/** The mask laid pixel for pixel over the whole surface. Only its marked pixels need any work. */
export function mixMask(): void {
  const mask = texture;
  const perColumn = <f32>1 / <f32>mask.width, perRow = <f32>1 / <f32>mask.height;
  for (let y = mask.top; y < mask.bottom; y++) {
    const row = mask.at(0, y), pixels = surface.at(0, y);
    for (let x = mask.left; x < mask.right; x++) {
      const alpha = load<u8>(row + x);
      if (!alpha) continue;
      const pixel = pixels + (x << 4);
      enqueue(pixel, i32x4.splat(-1), average(pixel), <f32>alpha * (<f32>1 / 255), (<f32>x + 0.5) * perColumn, (<f32>y + 0.5) * perRow);
    }
  }
  flushPigment();
}

/** One pixel of a mask that a transform has moved. Where there is no paint the shader gives transparent black. */
export function mixSampled(pixel: usize, covered: v128, u: f32, v: f32): void {
  const alpha = f32x4.extract_lane(sample(texture, u, v), 3);
  if (alpha > 0.004) enqueue(pixel, covered, pack(sample(canvas, u, v)), alpha / 255, u, v);
  else paint(pixel, f32x4.splat(0), covered);
}
