// A wash of p5.brush 1: four outlines that keep gaining ragged corners, laid down in many faint layers.

import { Outline, dot, paintOutline, useEraser } from "../transform";
import { between, direction, draw, drawMany, normals, uniform } from "./random";

// Ways to grow an outline. A share below 1 first cuts a stretch out of it.
const WHOLE: f64 = 1;
/** Every side spreads by the same amount, whatever its own bleed. */
const EVENLY: f64 = 0.1;

const DRAWS_A_SIDE = 11;
const BATCH = 128;
const DRAWN = memory.data((BATCH + 1) * DRAWS_A_SIDE * 4, 16);
/** For each side of a batch: its turn, its split and its reach, then the changes to its two halves' bleed. */
const DEVIATES = memory.data(BATCH * 5 * 8, 16);
const TURN = 0, SPLIT = BATCH * 8, REACH = 2 * BATCH * 8, FIRST_HALF = 3 * BATCH * 8, SECOND_HALF = 4 * BATCH * 8;

let evenBleed: f64;
let bleedTurn: f64;

/** One deviate for each side, from the side's draws `first` and `first + 1`. */
function deviates(to: usize, first: i32, sides: i32): void {
  const next = DRAWS_A_SIDE * 4;
  for (let at = DRAWN + 4 * first, end = to + 8 * sides; to < end; to += 16, at += 2 * next) {
    v128.store(to, normals(load<u32>(at), load<u32>(at, 4), load<u32>(at, next), load<u32>(at, next + 4)));
  }
}

/**
 * Splits each side at a new corner, which is pushed off the side. Most of the work is normal deviates, so the new
 * corners' bleed is worked out only if a later growth will read it.
 */
function grow(from: Outline, to: Outline, share: f64, needsBleed: bool, inward: bool = false): Outline {
  const cut = from.count > 10 && share >= 0.2 ? <i32>((1 - share) * from.count) : 0;
  const cutAt = (from.count - cut) >> 1;
  const sides = from.count - cut;
  const sign: f64 = inward ? -0.5 : 1;
  for (let first = 0; first < sides; first += BATCH) {
    const count = min(BATCH, sides - first);
    drawMany(DRAWN, 4, count * DRAWS_A_SIDE);
    deviates(DEVIATES + TURN, 2, count);
    deviates(DEVIATES + SPLIT, 4, count);
    deviates(DEVIATES + REACH, 6, count);
    if (needsBleed) {
      deviates(DEVIATES + FIRST_HALF, 0, count);
      deviates(DEVIATES + SECOND_HALF, 9, count);
    }
    for (let k = 0; k < count; k++) {
      const i = first + k, j = i + 1 < sides ? i + 1 : 0;
      const start = from.at(i < cutAt ? i : i + cut), end = from.at(j < cutAt ? j : j + cut);
      const deviate = DEVIATES + (k << 3);
      const bleed = (share == EVENLY ? evenBleed : start.bleed) * sign;
      const along = direction((start.outward ? bleedTurn : -bleedTurn) + load<f64>(deviate, TURN) * 0.4 * 45);
      const cos = f64x2.extract_lane(along, 0), sin = f64x2.extract_lane(along, 1);
      const split = f64x2.extract_lane(f64x2.pmax(f64x2.pmin(f64x2.splat(load<f64>(deviate, SPLIT) * 0.2 + 0.5), f64x2.splat(0.9)), f64x2.splat(0.1)), 0);
      const reach = (load<f64>(deviate, REACH) * 0.2 + 0.5) * between(load<u32>(DRAWN + k * DRAWS_A_SIDE * 4, 32), 0.6, 1.4) * bleed;
      const dx = end.x - start.x, dy = end.y - start.y;
      to.at(2 * i).set(start.x, start.y, varied(bleed, load<f64>(deviate, FIRST_HALF)), start.outward);
      const x = start.x + dx * split + (cos * dx + sin * dy) * reach, y = start.y + dy * split + (cos * dy - sin * dx) * reach;
      to.at(2 * i + 1).set(x, y, varied(bleed, load<f64>(deviate, SECOND_HALF)), start.outward);
    }
  }
  to.count = 2 * sides;
  return to;
}

@inline
function varied(bleed: f64, deviate: f64): f64 {
  return bleed + (deviate * 0.1 + 0.5 - 0.5) * 0.1;
}

/** A side spreads outward if the line through its middle crosses the outline an even number of times on its left. */
function findOutward(outline: Outline): void {
  const quarter = direction(90);
  const cos = f64x2.extract_lane(quarter, 0), sin = f64x2.extract_lane(quarter, 1);
  for (let i = 0; i < outline.count; i++) {
    const start = outline.at(i), end = outline.after(i);
    const dx = end.x - start.x, dy = end.y - start.y;
    const x = start.x + dx / 2, y = start.y + dy / 2;
    const rayX = x + (cos * dx + sin * dy) - x, rayY = y + (cos * dy - sin * dx) - y;
    let crossings = 0;
    for (let j = 0; j < outline.count; j++) {
      const from = outline.at(j), to = outline.after(j);
      const sideX = to.x - from.x, sideY = to.y - from.y;
      const cross = sideY * rayX - sideX * rayY;
      const onSide = (rayX * (y - from.y) - rayY * (x - from.x)) / cross;
      if (cross == 0 || onSide < 0 || onSide > 1) continue;
      const onRay = (sideX * (y - from.y) - sideY * (x - from.x)) / cross;
      if (dx * (y + onRay * rayY - start.y) - dy * (x + onRay * rayX - start.x) > 0.01) crossings++;
    }
    start.outward = (crossings & 1) == 0;
  }
}

/** The wash's grain: faint discs rubbed out around its centre. */
function rubOut(outline: Outline, x: f64, y: f64, ink: u32): void {
  let farthest: f64 = -Infinity;
  for (let i = 0; i < outline.count; i++) {
    const corner = outline.at(i);
    const square = (corner.x - x) * (corner.x - x) + (corner.y - y) * (corner.y - y);
    if (square > farthest) farthest = square;
  }
  const size = sqrt(farthest);
  useEraser(ink);
  for (let i = 0, count = uniform(130, 200); i < count; i++) {
    const radiusX = draw(), turnX = draw(), radiusY = draw(), turnY = draw();
    const offset = f64x2.mul(normals(radiusX, turnX, radiusY, turnY), f64x2.splat(size / 2));
    const diameter = uniform(0.025 * size, 0.19 * size);
    if (ink) dot(x + f64x2.extract_lane(offset, 0), y + f64x2.extract_lane(offset, 1), diameter);
  }
}

/** The inks of a wash, as premultiplied RGBA: one for each of the four outlines, then the border's and the eraser's. */
export const WASH_INKS = memory.data(24);

/** `room` holds seven outlines, `stride` bytes apart. The first is the shape, with each corner's bleed. */
export function paintWash1(room: usize, stride: usize, centreX: f64, centreY: f64, strength: f64, out: bool, textured: bool): void {
  evenBleed = strength <= 0.1 ? 0.25 : 0.75;
  bleedTurn = out ? -90 : 90;
  const shape = changetype<Outline>(room);
  let body = changetype<Outline>(room + stride), middle = changetype<Outline>(room + 2 * stride);
  let outer = changetype<Outline>(room + 3 * stride), inner = changetype<Outline>(room + 4 * stride);
  let spare = changetype<Outline>(room + 5 * stride), old: Outline;
  const layer = changetype<Outline>(room + 6 * stride);
  findOutward(shape);
  grow(shape, body, WHOLE, true);
  grow(grow(body, spare, WHOLE, true), middle, 0.9, true);
  grow(middle, outer, 0.75, true);
  grow(shape, inner, 0.6, false);

  const spread = max(min(0.6 + (strength / 0.15) * (1 - 0.6), 1), 0.6);
  const layers = 24 * spread;
  for (let i: f64 = 0; i < layers; i++) {
    const halfway = i == floor(layers / 2);
    if (halfway || i == floor(layers / 4) || i == floor((3 * layers) / 4)) {
      body = grow((old = body), spare, WHOLE, true);
      spare = old;
      if (halfway || spread == 1) {
        middle = grow((old = middle), spare, 0.75, true);
        spare = old;
        outer = grow((old = outer), spare, 0.75, true);
        spare = old;
        inner = grow((old = inner), spare, EVENLY, false, true);
        spare = old;
      }
    }
    // The shape has been used, so its room holds each layer's points.
    paintOutline(grow(body, layer, WHOLE, false), room, load<u32>(WASH_INKS), load<u32>(WASH_INKS, 16), 6 + (i / 24) * (0.5 - 6));
    paintOutline(grow(grow(inner, spare, EVENLY, false, true), layer, EVENLY, false), room, load<u32>(WASH_INKS, 4), 0, 0);
    paintOutline(grow(grow(middle, spare, EVENLY, false), layer, EVENLY, false), room, load<u32>(WASH_INKS, 8), 0, 0);
    paintOutline(grow(grow(outer, spare, 0.8, false), layer, EVENLY, false), room, load<u32>(WASH_INKS, 12), 0, 0);
    if (textured) rubOut(body, centreX, centreY, load<u32>(WASH_INKS, 20));
  }
}
