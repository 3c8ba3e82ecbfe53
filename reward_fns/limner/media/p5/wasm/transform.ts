// From a sketch's coordinates to a mask's pixels, and the drawing that both versions of p5.brush do through it.

import { addOutline, addPolygon } from "./coverage";
import { fillCoverage, stampCircle, useInk } from "./mask";
import { Bitmap } from "./bitmap";

// x' = ax + cy + e, y' = bx + dy + f
let a: f64, b: f64, c: f64, d: f64, e: f64, f: f64;
let lengthScale: f64, radiusScale: f64;
let mask: Bitmap = changetype<Bitmap>(0);

export function useTransform(target: Bitmap, xx: f64, yx: f64, xy: f64, yy: f64, x: f64, y: f64): void {
  mask = target;
  a = xx;
  b = yx;
  c = xy;
  d = yy;
  e = x;
  f = y;
  lengthScale = sqrt(abs(a * d - b * c));
  radiusScale = sqrt(a * a + b * b);
}

/** Stamps a circle with the ink in use. */
@inline
export function dot(x: f64, y: f64, diameter: f64): void {
  stampCircle(<f32>(a * x + c * y + e), <f32>(b * x + d * y + f), <f32>((abs(diameter) / 2) * radiusScale));
}

@inline
export function useEraser(rgba: u32): void {
  useInk(mask, rgba, true);
}

/** A corner of a wash's outline. */
@unmanaged
export class Corner {
  x: f64;
  y: f64;
  /** How far the side that starts here may spread, as a share of its length. */
  bleed: f64;
  /** To which side it spreads. */
  outward: bool;

  @inline set(x: f64, y: f64, bleed: f64, outward: bool): void {
    this.x = x;
    this.y = y;
    this.bleed = bleed;
    this.outward = outward;
  }

  @inline copy(other: Corner): void {
    v128.store(changetype<usize>(this), v128.load(changetype<usize>(other)));
    v128.store(changetype<usize>(this), v128.load(changetype<usize>(other), 16), 16);
  }
}

export const CORNER_BYTES = 32;

/** A count, followed by that many corners. js/fast/outlines.js makes room for it. */
@unmanaged
export class Outline {
  count: i32;

  @inline at(index: i32): Corner {
    return changetype<Corner>(changetype<usize>(this) + <usize>(index + 1) * CORNER_BYTES);
  }

  @inline after(index: i32): Corner {
    return this.at(index + 1 < this.count ? index + 1 : 0);
  }
}

/** Fills an outline and draws its border, each unless its ink is 0. `points` is room for a pair of floats a corner. */
export function paintOutline(outline: Outline, points: usize, fillInk: u32, borderInk: u32, borderWidth: f64): void {
  let count = 0;
  let lastX: f32 = NaN, lastY: f32 = NaN;
  for (let i = 0; i < outline.count; i++) {
    const corner = outline.at(i);
    const x = <f32>(a * corner.x + c * corner.y + e), y = <f32>(b * corner.x + d * corner.y + f);
    // A canvas ignores points that are not finite, and those that repeat the last.
    if (!(abs(<f64>x + <f64>y) < Infinity) || (x == lastX && y == lastY)) continue;
    store<f32>(points + (count << 3), (lastX = x));
    store<f32>(points + (count++ << 3), (lastY = y), 4);
  }
  if (count > 1 && load<f32>(points) == lastX && load<f32>(points, 4) == lastY) count--;
  if (count > 2 && fillInk) {
    useInk(mask, fillInk, false);
    addPolygon(points, count);
    fillCoverage();
  }
  if (count > 1 && borderInk) {
    useInk(mask, borderInk, false);
    addOutline(points, count, <f32>(borderWidth * lengthScale));
    fillCoverage();
  }
}
