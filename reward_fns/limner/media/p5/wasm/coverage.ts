// How much of each pixel a shape covers, for p5.brush's 2D masks.
//
// Each edge adds its signed area to the cells it crosses, so that a running sum along a row gives the coverage.
// A wash is a hundred faint layers, and so depends on how Skia rounds. Like Skia, we move every vertex to the nearest
// quarter of a row, and flatten circles into the same few chords.

import { greater, lesser, whole } from "./bitmap";

export const MAX_SIDE = 2048;
/** For each row, the first cell touched and the one after the last. */
export const SPANS = memory.data(8 * MAX_SIDE, 16);

export let cells: usize;
export let stride: i32;
export let firstRow: i32 = MAX_SIDE;
export let endRow: i32 = 0;
let width: f32;
let height: f32;

/** `at` holds (w + 32) * h zeroed floats. */
export function useCoverage(at: usize, w: i32, h: i32): void {
  cells = at;
  stride = w + 32;
  width = <f32>w;
  height = <f32>h;
  for (let y = 0; y < h; y++) store<i64>(SPANS + 8 * y, MAX_SIDE);
}

@inline
export function forgetRows(): void {
  firstRow = MAX_SIDE;
  endRow = 0;
}

@inline
function snap(y: f32): f32 {
  return floor(y * 4 + 0.5) * 0.25;
}

@inline
function add(cell: usize, area: f32): void {
  store<f32>(cell, load<f32>(cell) + area);
}

/** The part of an edge inside one row, from x = a to x = b, with a signed height. */
@inline
function crossRow(y: i32, a: f32, b: f32, rise: f32): void {
  const row = cells + <usize>((y * stride) << 2);
  let from = lesser(a, b);
  let to = greater(a, b);
  let first: i32, last: i32;
  if (from >= 0 && to <= width && to <= floor(from) + 1) {
    first = last = whole(from);
    const beyond = rise * ((from + to) * 0.5 - floor(from));
    add(row + (first << 2), rise - beyond);
    add(row + (first << 2) + 4, beyond);
  } else if (to <= 0 || from >= width) {
    first = last = to <= 0 ? 0 : whole(width);
    add(row + (first << 2), rise);
  } else {
    const perPixel = rise / (to - from);
    if (from < 0) add(row, -from * perPixel);
    from = greater(from, 0);
    to = lesser(to, width);
    first = last = whole(from);
    for (let left = floor(from); ; left += 1, last++) {
      const end = lesser(to, left + 1);
      const part = (end - from) * perPixel;
      const beyond = part * ((from + end) * 0.5 - left);
      add(row + (last << 2), part - beyond);
      add(row + (last << 2) + 4, beyond);
      if (end >= to) break;
      from = end;
    }
  }
  const span = SPANS + (y << 3);
  store<i32>(span, min(load<i32>(span), first));
  store<i32>(span, max(load<i32>(span, 4), last + 2), 4);
}

/** An edge whose ends are already snapped. */
function edge(x0: f32, y0: f32, x1: f32, y1: f32): void {
  const down = y0 < y1;
  const top = greater(down ? y0 : y1, 0);
  const bottom = lesser(down ? y1 : y0, height);
  const slope = (x1 - x0) / (y1 - y0);
  if (!(top < bottom && abs(slope) < 1e12 && abs(x0) < 1e12)) return;
  const sign: f32 = down ? 1 : -1;
  let x = x0 + (top - y0) * slope;
  let row = whole(top);
  firstRow = min(firstRow, row);
  for (let y = top; y < bottom; row++) {
    const next = lesser(floor(y) + 1, bottom);
    const reach = x + (next - y) * slope;
    crossRow(row, x, reach, (next - y) * sign);
    x = reach;
    y = next;
  }
  endRow = max(endRow, row);
}

let penX: f32, penY: f32, startX: f32, startY: f32;

@inline
function moveTo(x: f32, y: f32): void {
  penX = startX = x;
  penY = startY = snap(y);
}

@inline
function lineTo(x: f32, y: f32): void {
  y = snap(y);
  if (y != penY) edge(penX, penY, x, y);
  penX = x;
  penY = y;
}

/** `count` points as pairs of floats. */
export function addPolygon(points: usize, count: i32): void {
  moveTo(load<f32>(points), load<f32>(points, 4));
  for (let i = 1; i < count; i++) lineTo(load<f32>(points + (i << 3)), load<f32>(points + (i << 3), 4));
  lineTo(startX, startY);
}

/** The mitred outline of a closed polygon with no repeated points: each side's offset, one forward and one back. */
export function addOutline(points: usize, count: i32, weight: f32): void {
  const half = weight / 2;
  for (let side = 0; side < 2; side++) {
    let x: f32 = 0, y: f32 = 0, inX: f32 = 0, inY: f32 = 0;
    for (let i = -2; i < count; i++) {
      const step = (i + 2) % count;
      const next = points + ((side ? count - 1 - step : step) << 3);
      const nextX = load<f32>(next), nextY = load<f32>(next, 4);
      const scale = <f32>1 / greater(sqrt((nextX - x) * (nextX - x) + (nextY - y) * (nextY - y)), 1e-9);
      const outX = (nextY - y) * scale, outY = (x - nextX) * scale;
      if (i >= 0) {
        if (i == 0) moveTo(x + inX * half, y + inY * half);
        else lineTo(x + inX * half, y + inY * half);
        const reach: f32 = 1 + inX * outX + inY * outY;
        if (inX * outY < inY * outX) lineTo(x, y);
        else if (reach > 0.02) lineTo(x + ((inX + outX) * half) / reach, y + ((inY + outY) * half) / reach); // limit 10
        lineTo(x + outX * half, y + outY * half);
      }
      x = nextX;
      y = nextY;
      inX = outX;
      inY = outY;
    }
    lineTo(startX, startY);
  }
}

/** A parabola that runs downward, on the right of a circle and mirrored on its left. */
@inline
function mirroredArc(centre: f32, x0: f32, y0: f32, x1: f32, y1: f32, x2: f32, y2: f32): void {
  const bendX = x0 - 2 * x1 + x2, bendY = y0 - 2 * y1 + y2;
  const bend = whole((greater(abs(bendX), abs(bendY)) + lesser(abs(bendX), abs(bendY)) / 2) * 2 + 0.5);
  const chords = 1 << min(max((32 - clz(bend)) >> 1, 1), 6);
  const top = snap(y0), bottom = snap(y2);
  const each = <f32>1 / <f32>chords;
  let x = x0, y = top;
  for (let i = 1; i <= chords; i++) {
    const t = <f32>i * each;
    const toX = x0 + t * (2 * (x1 - x0) + t * bendX);
    const toY = i == chords ? bottom : lesser(bottom, snap(top + t * (2 * (y1 - y0) + t * bendY)));
    if (toY <= y) continue; // A level chord does not move the pen, which gives the smallest dots a pointed top.
    edge(centre + x, y, centre + toX, toY);
    edge(centre - toX, toY, centre - x, y);
    x = toX;
    y = toY;
  }
}

export function addCircle(x: f32, y: f32, radius: f32): void {
  if (!(radius < 1e5 && x + radius > 0 && x - radius < width && y + radius > 0 && y - radius < height)) return;
  // Parabolas for each half, enough to stay within a quarter of a pixel; the cosine and sine of the angle of each.
  let arcs = 2;
  let cos: f32 = 0, sin: f32 = 1;
  for (let error = radius * 0.06066; error > 0.25 && arcs < 64; error *= 0.25) {
    arcs *= 2;
    sin = sqrt<f32>((1 - cos) / 2);
    cos = sqrt<f32>((1 + cos) / 2);
  }
  const toCorner = <f32>1 / (1 + cos);
  let across: f32 = 0, down = -radius;
  for (let i = 0; i < arcs; i++) {
    const nextAcross = across * cos - down * sin, nextDown = across * sin + down * cos;
    const cornerX = (across + nextAcross) * toCorner, cornerY = (down + nextDown) * toCorner;
    mirroredArc(x, across, y + down, cornerX, y + cornerY, nextAcross, y + nextDown);
    across = nextAcross;
    down = nextDown;
  }
}
