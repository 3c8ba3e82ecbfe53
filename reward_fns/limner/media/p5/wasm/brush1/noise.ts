// The two kinds of noise in p5.brush 1's pigment: smooth shifts of colour, and grain.

import { greater, lerp, lesser, plus, whole } from "../bitmap";

const NODES = 65;
/**
 * The shifts are simplex noise whose gradients are all turned by one random angle. Such noise equals
 * cos(angle) * A + sin(angle) * B for two fixed fields, so one coarse grid serves every wash.
 * A node holds A and B at five cycles across the canvas, then at four.
 */
const FIELDS = memory.data((NODES + 1) * (NODES + 1) * 16, 16);

function wrap(value: f64): f64 {
  return value - 289 * floor(value / 289);
}

function storeFields(at: usize, x: f64, y: f64): void {
  const column = floor(x + y / 2), row = floor(y);
  const lowerHalf = x + y / 2 - column >= y - row;
  let a: f64 = 0, b: f64 = 0;
  for (let corner = 0; corner < 3; corner++) {
    const i = column + (corner == 2 || (corner == 1 && lowerHalf) ? 1 : 0);
    const j = row + (corner == 2 || (corner == 1 && !lowerHalf) ? 1 : 0);
    const dx = x - (i - j / 2), dy = y - j;
    const falloff = max(0.8 - dx * dx - dy * dy, 0);
    const first = wrap((wrap(i) * 51 + 2) * wrap(i) + j);
    NativeMathf.sincos(<f32>(wrap((first * 34 + 10) * first) * 0.07482));
    const cos: f64 = NativeMathf.sincos_cos, sin: f64 = NativeMathf.sincos_sin;
    const weight = 10.9 * falloff * falloff * falloff * falloff;
    a += weight * (cos * dx + sin * dy);
    b += weight * (cos * dy - sin * dx);
  }
  store<f32>(at, <f32>a);
  store<f32>(at, <f32>b, 4);
}

export function prepareFields(): void {
  for (let node = 0; node < (NODES + 1) * (NODES + 1); node++) {
    const u = <f64>(node % (NODES + 1)) / (NODES - 1), v = <f64>(node / (NODES + 1)) / (NODES - 1);
    storeFields(FIELDS + 16 * node, 5 * u, 5 * v);
    storeFields(FIELDS + 16 * node + 8, 4 * u, 4 * v);
  }
}

@inline
export function fieldsAt(u: f32, v: f32): v128 {
  const x = lesser(greater(u, 0), 1) * <f32>(NODES - 1), y = lesser(greater(v, 0), 1) * <f32>(NODES - 1);
  const at = FIELDS + ((whole(y) * (NODES + 1) + whole(x)) << 4);
  const upper = lerp(v128.load(at), v128.load(at, 16), x - floor(x));
  const lower = lerp(v128.load(at, (NODES + 1) * 16), v128.load(at, (NODES + 2) * 16), x - floor(x));
  return lerp(upper, lower, y - floor(y));
}

/** a * b + c with one rounding. The hash below magnifies the last bit, and WebAssembly has no fused multiply. */
@inline
function fused(a: v128, b: v128, c: v128): v128 {
  const low = f64x2.add(f64x2.mul(f64x2.promote_low_f32x4(a), f64x2.promote_low_f32x4(b)), f64x2.promote_low_f32x4(c));
  const high = f64x2.add(f64x2.mul(upperHalf(a), upperHalf(b)), upperHalf(c));
  return v128.shuffle<f32>(f32x4.demote_f64x2_zero(low), f32x4.demote_f64x2_zero(high), 0, 1, 4, 5);
}

@inline
function upperHalf(values: v128): v128 {
  return f64x2.promote_low_f32x4(v128.shuffle<f32>(values, values, 2, 3, 2, 3));
}

/** Grain from -1 to 1 at four places: a hash made from a sine, here the same polynomial as SwiftShader's. */
@inline
export function grain(u: v128, v: v128, perU: f32, perV: f32, gain: f32): v128 {
  const angle = fused(v, f32x4.splat(perV), f32x4.mul(u, f32x4.splat(perU)));
  const turns = fused(angle, f32x4.splat(<f32>-1 / (2 * <f32>3.1415926535)), f32x4.splat(0.25));
  const z = f32x4.sub(f32x4.splat(0.25), f32x4.abs(f32x4.sub(turns, f32x4.nearest(turns))));
  const square = f32x4.mul(z, z);
  const inner = fused(f32x4.splat(74.4388885), square, f32x4.splat(-41.1693687));
  const sine = f32x4.mul(fused(inner, square, f32x4.splat(6.28230858)), z);
  const large = f32x4.mul(sine, f32x4.splat(gain));
  return plus(f32x4.splat(-1), f32x4.sub(large, f32x4.floor(large)), f32x4.splat(2));
}
