// Colours as spectra, for four pixels at a time. Both versions of p5.brush mix paint this way, by Kubelka-Munk theory.

import { clamp, nearest, plus, times } from "./bitmap";

/**
 * For each band of wavelengths, ten floats: the reflectance of white, cyan, magenta, yellow, red, green and blue, then
 * what the band adds to linear red, green and blue. After the last band, the luminance of those seven.
 */
export const SPECTRA = memory.data(40 * 40, 16);
export const BAND_BYTES = 40;
export let lastBand: usize;

export const STEPS = 4080; // a multiple of 255, so that bytes fall on entries
const TO_LINEAR = memory.data((STEPS + 1) * 4);
/** Indexed by the square root, which spreads the entries evenly over the result. */
const TO_SRGB = memory.data((STEPS + 1) * 4);

export function useSpectra(bands: i32): void {
  lastBand = SPECTRA + BAND_BYTES * bands;
  for (let i = 0; i <= STEPS; i++) {
    const x = <f32>i / <f32>STEPS;
    store<f32>(TO_LINEAR + 4 * i, x < 0.04045 ? x / 12.92 : Mathf.pow((x + 0.055) / 1.055, 2.4));
    store<f32>(TO_SRGB + 4 * i, 255 * (x * x < 0.0031308 ? x * x * 12.92 : 1.055 * Mathf.pow(x, 2 / 2.4) - 0.055));
  }
}

/** Stores a colour, given in `STEPS`, as linear red, green and blue in three rows of four floats. */
@inline
export function storeLinear(at: usize, steps: v128): void {
  store<f32>(at, load<f32>(TO_LINEAR + (i32x4.extract_lane(steps, 0) << 2)));
  store<f32>(at, load<f32>(TO_LINEAR + (i32x4.extract_lane(steps, 1) << 2)), 16);
  store<f32>(at, load<f32>(TO_LINEAR + (i32x4.extract_lane(steps, 2) << 2)), 32);
}

/** One channel of four pixels, from 0 to 255. */
@inline
export function toSrgb(linear: v128): v128 {
  const steps = i32x4.shl(nearest(times(f32x4.sqrt(clamp(linear, 0, 1)), <f32>STEPS)), 2);
  return f32x4(
    load<f32>(TO_SRGB + i32x4.extract_lane(steps, 0)),
    load<f32>(TO_SRGB + i32x4.extract_lane(steps, 1)),
    load<f32>(TO_SRGB + i32x4.extract_lane(steps, 2)),
    load<f32>(TO_SRGB + i32x4.extract_lane(steps, 3)),
  );
}

/** From three rows of linear colour to seven: the shares of white, cyan, magenta, yellow, red, green and blue. */
@inline
export function split(from: usize, to: usize): void {
  const white = f32x4.pmin(v128.load(from), f32x4.pmin(v128.load(from, 16), v128.load(from, 32)));
  const r = f32x4.sub(v128.load(from), white), g = f32x4.sub(v128.load(from, 16), white), b = f32x4.sub(v128.load(from, 32), white);
  const zero = f32x4.splat(0);
  v128.store(to, white);
  v128.store(to, f32x4.pmin(g, b), 16);
  v128.store(to, f32x4.pmin(r, b), 32);
  v128.store(to, f32x4.pmin(r, g), 48);
  v128.store(to, f32x4.pmax(zero, f32x4.sub(r, f32x4.pmax(g, b))), 64);
  v128.store(to, f32x4.pmax(zero, f32x4.sub(g, f32x4.pmax(r, b))), 80);
  v128.store(to, f32x4.pmax(zero, f32x4.sub(b, f32x4.pmax(r, g))), 96);
}

/** `white` is the share of white, already multiplied by its reflectance, which is 1 in p5.brush 1. */
@inline
export function reflectance(white: v128, shares: usize, band: usize): v128 {
  let sum = plus(white, v128.load(shares, 16), v128.load32_splat(band, 4));
  let other = f32x4.mul(v128.load(shares, 32), v128.load32_splat(band, 8));
  sum = plus(sum, v128.load(shares, 48), v128.load32_splat(band, 12));
  other = plus(other, v128.load(shares, 64), v128.load32_splat(band, 16));
  sum = plus(sum, v128.load(shares, 80), v128.load32_splat(band, 20));
  other = plus(other, v128.load(shares, 96), v128.load32_splat(band, 24));
  return f32x4.pmax(f32x4.splat(1e-4), f32x4.add(sum, other));
}

/** The reflectance of paint with this ratio of absorption to scattering. */
@inline
export function reflected(absorption: v128): v128 {
  const root = f32x4.sqrt(plus(f32x4.add(absorption, absorption), absorption, absorption));
  return f32x4.sub(f32x4.add(f32x4.splat(1), absorption), root);
}

@inline
export function square(value: v128): v128 {
  return f32x4.mul(value, value);
}
