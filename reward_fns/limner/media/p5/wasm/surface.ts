// A WEBGL canvas: four premultiplied samples to a pixel, which is one vector.

import { Bitmap, pack, plus, times, unpack } from "./bitmap";

export const enum Clip { None, Record, Inside, Outside }
export const enum Equation { Sum, Least, Greatest }

/**
 * Five vectors that js/fast/webgl.js derives from the blend functions:
 * result = source * (a + b * old) + old * (c + d * source + e * source.alpha), with colours from 0 to 1.
 */
export const BLEND = memory.data(80, 16);

export let surface: Bitmap = changetype<Bitmap>(0);
export let antialiased: bool;
export let clip: Clip;
/** Added to a pixel's address, it gives that of the pixel's stencil. */
export let toStencil: usize;
/** An opaque colour replaces what lies under it, and a transparent one changes nothing. */
export let plain: bool;
let equation: Equation;

export function useSurface(target: Bitmap, antialias: bool, clipping: Clip, stencil: Bitmap): void {
  surface = target;
  antialiased = antialias;
  clip = clipping;
  if (clip != Clip.None) toStencil = stencil.pixels - target.pixels;
}

export function useBlend(kind: Equation, isPlain: bool): void {
  equation = kind;
  plain = isPlain;
}

export function clearSurface(target: Bitmap, rgba: u32): void {
  const samples = i32x4.splat(rgba);
  for (let at = target.pixels, end = target.at(0, target.height); at < end; at += 16) v128.store(at, samples);
}

/** `source` is premultiplied, from 0 to 255. */
@inline
function blendSample(source: v128, rgba: u32): u32 {
  const old = unpack(rgba);
  const unit = times(source, <f32>1 / 255);
  const ofSource = plus(v128.load(BLEND), v128.load(BLEND, 16), times(old, <f32>1 / 255));
  const ofOld = plus(plus(v128.load(BLEND, 32), v128.load(BLEND, 48), unit), v128.load(BLEND, 64), v128.shuffle<f32>(unit, unit, 3, 3, 3, 3));
  const sum = plus(f32x4.mul(source, ofSource), old, ofOld);
  if (equation == Equation.Sum) return pack(sum);
  const chosen = equation == Equation.Least ? f32x4.pmin(source, old) : f32x4.pmax(source, old);
  return pack(v128.shuffle<f32>(chosen, sum, 0, 1, 2, 7));
}

function blendEach(source: v128, old: v128): v128 {
  return i32x4(
    blendSample(source, i32x4.extract_lane(old, 0)),
    blendSample(source, i32x4.extract_lane(old, 1)),
    blendSample(source, i32x4.extract_lane(old, 2)),
    blendSample(source, i32x4.extract_lane(old, 3)),
  );
}

/** The samples of a pixel that the stencil lets through. */
@inline
export function unclipped(pixel: usize, covered: v128): v128 {
  if (clip == Clip.None) return covered;
  const stencil = v128.load(pixel + toStencil);
  if (clip == Clip.Record) v128.store(pixel + toStencil, v128.or(stencil, covered));
  return clip == Clip.Record ? covered : clip == Clip.Inside ? v128.and(covered, stencil) : v128.andnot(covered, stencil);
}

/** Blends a colour into the covered samples of a pixel. Away from edges all four are equal, and one blend serves. */
@inline
export function paint(pixel: usize, source: v128, covered: v128): void {
  const old = v128.load(pixel);
  const first = i32x4.extract_lane(old, 0);
  let blended: v128;
  if (plain && f32x4.extract_lane(source, 3) == 255) blended = i32x4.splat(pack(source));
  else if (i32x4.all_true(i32x4.eq(old, i32x4.splat(first)))) blended = i32x4.splat(blendSample(source, first));
  else blended = blendEach(source, old);
  v128.store(pixel, v128.bitselect(blended, old, unclipped(pixel, covered)));
}

/** Paints a whole pixel with an opaque colour. */
@inline
export function replace(pixel: usize, rgba: u32): void {
  if (plain && clip == Clip.None) v128.store(pixel, i32x4.splat(rgba));
  else paint(pixel, unpack(rgba), i32x4.splat(-1));
}

@inline
export function average(pixel: usize): u32 {
  const samples = v128.load(pixel);
  const pairs = i8x16.avgr_u(samples, v128.shuffle<i32>(samples, samples, 1, 0, 3, 2));
  return i32x4.extract_lane(i8x16.avgr_u(pairs, v128.shuffle<i32>(pairs, pairs, 2, 3, 0, 1)), 0);
}

export function resolve(from: Bitmap, to: Bitmap): void {
  for (let i = 0, count = from.width * from.height; i < count; i++) {
    store<u32>(to.pixels + (i << 2), average(from.pixels + (i << 4)));
  }
}

/** The picture over white, three bytes to a pixel. It writes one spare byte. */
export function resolveRgb(from: Bitmap, to: usize): void {
  for (let at = from.pixels, end = from.at(0, from.height); at < end; at += 16, to += 3) {
    const rgba = average(at);
    const white = i8x16.splat(<i8>(255 - (rgba >> 24)));
    store<u32>(to, i32x4.extract_lane(i8x16.add_sat_u(i32x4.splat(rgba), white), 0));
  }
}
