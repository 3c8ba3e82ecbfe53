// A block of pixels, and the rectangle outside which they are all zero. js/fast/memory.js fills in the fields.
@unmanaged
export class Bitmap {
  pixels: usize;
  width: i32;
  height: i32;
  /** Bytes in a pixel: 1 for alpha alone, 4 for premultiplied RGBA, 16 for four samples of that. */
  depth: i32;
  left: i32;
  top: i32;
  right: i32;
  bottom: i32;

  @inline at(x: i32, y: i32): usize {
    return this.pixels + <usize>((y * this.width + x) * this.depth);
  }
}

/** RGBA bytes as four numbers from 0 to 255. */
@inline
export function unpack(rgba: u32): v128 {
  return f32x4.convert_i32x4_s(i32x4.extend_low_i16x8_u(i16x8.extend_low_i8x16_u(i32x4.splat(rgba))));
}

/** The nearest whole numbers. Adding 1.5 * 2^23 leaves them in the low bits, which is quicker than converting. */
@inline
export function nearest(value: v128): v128 {
  const shift = f32x4.splat(12582912);
  return i32x4.sub(f32x4.add(value, shift), shift);
}

@inline
export function pack(colour: v128): u32 {
  const whole = nearest(colour);
  const words = i16x8.narrow_i32x4_s(whole, whole);
  return i32x4.extract_lane(i8x16.narrow_i16x8_u(words, words), 0);
}

@inline
export function clamp(value: v128, low: f32, high: f32): v128 {
  return f32x4.pmin(f32x4.splat(high), f32x4.pmax(f32x4.splat(low), value));
}

@inline
export function times(vector: v128, scalar: f32): v128 {
  return f32x4.mul(vector, f32x4.splat(scalar));
}

/** base + a * b */
@inline
export function plus(base: v128, a: v128, b: v128): v128 {
  return f32x4.add(base, f32x4.mul(a, b));
}

@inline
export function lerp(from: v128, to: v128, amount: f32): v128 {
  return plus(from, f32x4.sub(to, from), f32x4.splat(amount));
}

// Unlike min and max these do not stop to handle NaN, which makes them single instructions.
@inline
export function lesser(a: f32, b: f32): f32 {
  return a < b ? a : b;
}

@inline
export function greater(a: f32, b: f32): f32 {
  return a > b ? a : b;
}

/** Truncates a number that is known to be small. */
@inline
export function whole(value: f32): i32 {
  return reinterpret<i32>(floor(value) + <f32>12582912) - 0x4b400000;
}
