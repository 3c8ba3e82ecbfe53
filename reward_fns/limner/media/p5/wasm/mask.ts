// Laying ink on p5.brush's masks, with the 8-bit arithmetic of Chromium's CPU canvas.

import { Bitmap, greater, lesser, nearest, whole } from "./bitmap";
import { MAX_SIDE, SPANS, addCircle, cells, endRow, firstRow, forgetRows, stride } from "./coverage";

let mask: Bitmap = changetype<Bitmap>(0);
let ink: u32;
let erasing: bool;

/** `rgba` is premultiplied. Only an alpha mask can be erased. */
export function useInk(target: Bitmap, rgba: u32, erase: bool): void {
  mask = target;
  ink = rgba;
  erasing = erase;
}

export function clearMask(target: Bitmap): void {
  const bytes = max(target.right - target.left, 0) * target.depth;
  for (let y = target.top; y < target.bottom; y++) memory.fill(target.at(target.left, y), 0, bytes);
  target.left = target.top = MAX_SIDE;
  target.right = target.bottom = 0;
}

/** Eight pixels, from their old values and the ink's alpha at each, all as 16-bit numbers. */
@inline
function combine(old: v128, alpha: v128, erase: bool): v128 {
  if (!erase) return i16x8.add(alpha, i16x8.shr_u(i16x8.mul(old, i16x8.sub(i16x8.splat(256), alpha)), 8));
  const kept = i16x8.add(i16x8.mul(old, i16x8.sub(i16x8.splat(255), alpha)), i16x8.splat(128));
  return i16x8.shr_u(i16x8.add(kept, i16x8.shr_u(kept, 8)), 8);
}

@inline
function runningSum(areas: v128, before: v128): v128 {
  const zero = f32x4.splat(0);
  areas = f32x4.add(areas, v128.shuffle<f32>(zero, areas, 3, 4, 5, 6));
  areas = f32x4.add(areas, v128.shuffle<f32>(zero, areas, 2, 3, 4, 5));
  return f32x4.add(areas, before);
}

@inline
function lastOf(values: v128): v128 {
  return v128.shuffle<f32>(values, values, 3, 3, 3, 3);
}

@inline
function asCoverage(sums: v128): v128 {
  return nearest(f32x4.pmin(f32x4.splat(255), f32x4.mul(f32x4.abs(sums), f32x4.splat(256))));
}

/** Eight pixels at a time. Past the row's end the coverage is zero, which leaves pixels as they are. */
@inline
function fillAlphaRow(cell: usize, pixel: usize, count: i32, erase: bool): void {
  const zero = f32x4.splat(0);
  const strength = i16x8.splat(<i16>(ink >> 24));
  const rounding = erase ? i16x8.splat(255) : strength;
  let sum = zero;
  let steady = zero; // the ink's alpha until the next edge
  for (const end = pixel + count; pixel < end; pixel += 8, cell += 32) {
    const first = v128.load(cell), second = v128.load(cell, 16);
    let alpha = steady;
    if (v128.any_true(v128.or(first, second))) {
      v128.store(cell, zero);
      v128.store(cell, zero, 16);
      const low = runningSum(first, sum);
      const high = runningSum(second, lastOf(low));
      sum = lastOf(high);
      const coverage = i16x8.narrow_i32x4_s(asCoverage(low), asCoverage(high));
      alpha = i16x8.shr_u(i16x8.add(i16x8.mul(coverage, strength), rounding), 8);
      steady = v128.shuffle<i16>(alpha, alpha, 7, 7, 7, 7, 7, 7, 7, 7);
    }
    const mixed = combine(v128.load8x8_u(pixel), alpha, erase);
    v128.store64_lane(pixel, i8x16.narrow_i16x8_u(mixed, mixed), 0);
  }
}

/** Each channel times `scale` / 256. */
@inline
function scaled(rgba: u32, scale: u32): u32 {
  return ((((rgba & 0xff00ff) * scale) >> 8) & 0xff00ff) | ((((rgba >> 8) & 0xff00ff) * scale) & 0xff00ff00);
}

@inline
function fillColourRow(cell: usize, pixel: usize, count: i32): void {
  let sum: f32 = 0;
  for (const end = cell + (count << 2); cell < end; cell += 4, pixel += 4) {
    sum += load<f32>(cell);
    store<f32>(cell, 0);
    const coverage = min(whole(abs(sum) * 256 + 0.5), 255);
    if (!coverage) continue;
    const source = scaled(ink, coverage + 1);
    store<u32>(pixel, source + scaled(load<u32>(pixel), 256 - (source >> 24)));
  }
}

/** Paints the shapes added since the last call, by the non-zero rule. */
export function fillCoverage(): void {
  const target = mask;
  const width = target.width;
  let left = target.left, right = target.right;
  for (let y = firstRow; y < endRow; y++) {
    const from = load<i32>(SPANS + (y << 3)), to = load<i32>(SPANS + (y << 3), 4);
    if (from >= to) continue;
    store<i64>(SPANS + (y << 3), MAX_SIDE);
    const row = cells + <usize>((y * stride) << 2);
    // An edge that left the canvas on the right ends here, or what follows it would be covered.
    if (to > width) closeRow(row, from, width);
    const cell = row + (from << 2), pixel = target.at(from, y);
    const count = min(to, width + 1) - from;
    if (target.depth == 4) fillColourRow(cell, pixel, count);
    else if (erasing) fillAlphaRow(cell, pixel, count, true);
    else fillAlphaRow(cell, pixel, count, false);
    left = min(left, from);
    right = max(right, min(to, width));
  }
  if (!erasing && firstRow < endRow) {
    target.left = left;
    target.right = right;
    target.top = min(target.top, firstRow);
    target.bottom = max(target.bottom, endRow);
  }
  forgetRows();
}

function closeRow(row: usize, from: i32, width: i32): void {
  let sums = f32x4.splat(0);
  const end = row + (width << 2);
  v128.store(end, sums);
  for (let cell = row + (from << 2); cell < end; cell += 16) sums = f32x4.add(sums, v128.load(cell));
  store<f32>(end, -f32x4.extract_lane(runningSum(sums, f32x4.splat(0)), 3));
}

/** A wash's texture is thousands of faint erased discs. Coverage from the distance is near enough, and much quicker. */
function eraseDisc(x: f32, y: f32, radius: f32): void {
  const target = mask;
  const reach = radius + 0.5;
  const left = whole(greater(x - reach, <f32>target.left)), right = whole(ceil(lesser(x + reach, <f32>target.right)));
  const top = whole(greater(y - reach, <f32>target.top)), bottom = whole(ceil(lesser(y + reach, <f32>target.bottom)));
  if (top >= bottom) return;
  const strength = i16x8.splat(<i16>(ink >> 24));
  const edge = f32x4.splat(reach * reach), perArea = f32x4.splat(128 / reach), width = f32x4.splat(<f32>target.width - x);
  for (let column = left; column < right; column += 8) {
    const low = f32x4.add(f32x4.splat(<f32>column - x), f32x4(0.5, 1.5, 2.5, 3.5)), high = f32x4.add(low, f32x4.splat(4));
    // Columns past the row's end belong to the next row, and get no coverage.
    const roomLow = v128.and(f32x4.sub(edge, f32x4.mul(low, low)), f32x4.lt(low, width));
    const roomHigh = v128.and(f32x4.sub(edge, f32x4.mul(high, high)), f32x4.lt(high, width));
    let down = f32x4.splat(<f32>top + 0.5 - y);
    for (let pixel = target.at(column, top), end = target.at(column, bottom); pixel < end; pixel += target.width) {
      const used = f32x4.mul(down, down);
      const inLow = nearest(f32x4.mul(f32x4.sub(roomLow, used), perArea)), inHigh = nearest(f32x4.mul(f32x4.sub(roomHigh, used), perArea));
      const coverage = i16x8.min_s(i16x8.max_s(i16x8.narrow_i32x4_s(inLow, inHigh), i16x8.splat(0)), i16x8.splat(255));
      const mixed = combine(v128.load8x8_u(pixel), i16x8.shr_u(i16x8.add(i16x8.mul(coverage, strength), i16x8.splat(255)), 8), true);
      v128.store64_lane(pixel, i8x16.narrow_i16x8_u(mixed, mixed), 0);
      down = f32x4.add(down, f32x4.splat(1));
    }
  }
}

export function stampCircle(x: f32, y: f32, radius: f32): void {
  if (erasing && radius > 2 && radius < 1000) {
    const near = x + radius > 0 && y + radius > 0 && x - radius < <f32>mask.width && y - radius < <f32>mask.height;
    if (near && mask.top < mask.bottom) eraseDisc(x, y, radius);
    return;
  }
  addCircle(x, y, radius);
  fillCoverage();
}
