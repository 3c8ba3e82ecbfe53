// A wash of p5.brush 2: twenty faint layers of ragged outlines, which reach the canvas in four batches.

import { Corner, Outline, dot, paintOutline, useEraser } from "../transform";
import { angleEntry, cosineAt, fromPool, loadGenerator, normal, saveGenerator, sineAt, skip, uniform } from "./random";

/** js/fast/brush2.js fills in the fields, in this order. */
@unmanaged
class Wash {
  centreX: f64;
  centreY: f64;
  /** How far the shape reaches from its centre. */
  reachX: f64;
  reachY: f64;
  strength: f64;
  bleedTurn: f64;
  opacity: f64;
  texture: f64;
  border: f64;
  /** Whether there is a layer of scattered corners, and the share of the outline that the darker layer keeps. */
  scatters: f64;
  darkerShare: f64;
}

export const WASH_2 = memory.data(offsetof<Wash>(), 16);
/** The most corners that closing a cut may add. js/fast/brush2.js leaves room for them. */
export const MAX_BRIDGE = 2048;

/** How far each side spreads: by its own bleed, by one random large amount, or by the wash's strength. */
const enum Spread { Own, Large, Strength }
// The outlines that a wash keeps. Three of them start at Trimmed.
const enum Slot { Shape, Body, Scattered, Trimmed, Cut = 6, Spare, Layer, Points }

let room: usize, stride: usize;
let mostCorners: f64;

@inline
function slot(index: i32): Outline {
  return changetype<Outline>(room + <usize>index * stride);
}

@inline
function distance(from: Corner, to: Corner): f64 {
  return sqrt((to.x - from.x) * (to.x - from.x) + (to.y - from.y) * (to.y - from.y));
}

/** Cuts out the middle of the list of corners, and closes the gap with a few unsteady ones. */
function cut(from: Outline, share: f64): Outline {
  const total = from.count;
  if (share >= 1 || total <= 8) return from;
  const removed = <i32>((1 - share) * total), first = (total - removed) >> 1, after = first + removed;
  const start = from.at((first - 1 + total) % total), end = from.at(after % total);
  const gap = distance(start, end);
  const sample = first >= 2 ? <i32>uniform(0, first - 1) : after < total - 1 ? after : 0;
  const spacing = max(1, distance(from.at(sample), from.after(sample)));
  const added = <i32>min(max(2, ceil((gap / spacing) * 0.05)), MAX_BRIDGE);
  const to = slot(Slot.Cut);
  for (let i = 0; i < first; i++) to.at(i).copy(from.at(i));
  for (let i = 0; i < added; i++) {
    const t = <f64>(i + 1) / (added + 1), jitter = gap * 0.06;
    const x = start.x + (end.x - start.x) * t + uniform(-jitter, jitter), y = start.y + (end.y - start.y) * t + uniform(-jitter, jitter);
    to.at(first + i).set(x, y, uniform(0.3, 0.5), from.at(first).outward);
  }
  for (let i = after; i < total; i++) to.at(i - removed + added).copy(from.at(i));
  to.count = total - removed + added;
  return to;
}

/** Splits each side at a new corner, which is pushed off the side. Past `mostCorners`, only every few are kept. */
function grow(from: Outline, to: Outline, spread: Spread, wash: Wash): Outline {
  const shared = spread == Spread.Large ? uniform(0.6, 0.8) : wash.strength;
  const every = 2 * from.count > mostCorners ? <i32>ceil((2 * from.count) / mostCorners) : 1;
  const unchanged = (every & 1) == 0; // Every new corner would be dropped.
  let count = 0, dropping = 0;
  for (let i = 0; i < from.count; i++) {
    const start = from.at(i), end = from.after(i);
    const bleed = spread == Spread.Own ? start.bleed : shared;
    if (unchanged || dropping-- == 0) {
      to.at(count++).copy(start);
      dropping = every - 1;
    }
    if (unchanged || dropping-- != 0) {
      if (bleed >= 0.05) skip(4);
      continue;
    }
    dropping = every - 1;
    if (bleed < 0.05) {
      to.at(count++).set((start.x + end.x) / 2, (start.y + end.y) / 2, start.bleed, start.outward);
      continue;
    }
    const turn = angleEntry((start.outward ? wash.bleedTurn : -wash.bleedTurn) + uniform(-1, 1) * 5);
    const cos = cosineAt(turn), sin = sineAt(turn);
    const dx = end.x - start.x, dy = end.y - start.y;
    const reach = fromPool(0) * uniform(0.65, 1.35) * bleed;
    const x = start.x + dx * 0.5 + (cos * dx + sin * dy) * reach, y = start.y + dy * 0.5 + (cos * dy - sin * dx) * reach;
    to.at(count++).set(x, y, start.bleed + fromPool(1), start.outward);
  }
  to.count = count;
  return to;
}

function isInside(shape: Outline, x: f64, y: f64): bool {
  let crossings = 0;
  for (let i = 0; i < shape.count; i++) {
    const from = shape.at(i), to = shape.after(i);
    if (from.y > y != to.y > y && x < from.x + ((y - from.y) / (to.y - from.y)) * (to.x - from.x)) crossings++;
  }
  return (crossings & 1) == 1;
}

/** Picks a share of the corners at random. Those outside the shape are drawn in toward its centre. */
function scatter(from: Outline, to: Outline, share: f64, wash: Wash): Outline {
  to.count = max(3, <i32>(from.count * share));
  const step = <f64>from.count / to.count;
  for (let i = 0; i < to.count; i++) {
    const corner = to.at(i);
    corner.copy(from.at(<i32>(i * step + uniform(0, step * 0.8)) % from.count));
    corner.outward = !corner.outward;
    if (isInside(slot(Slot.Shape), corner.x, corner.y)) continue;
    corner.x = wash.centreX + (corner.x - wash.centreX) * uniform(0.3, 0.6);
    corner.y = wash.centreY + (corner.y - wash.centreY) * uniform(0.3, 0.6);
  }
  return to;
}

function flip(outline: Outline): Outline {
  for (let i = 0; i < outline.count; i++) outline.at(i).outward = !outline.at(i).outward;
  return outline;
}

/** A side spreads outward if the line through its middle crosses the outline an even number of times on one side. */
function findOutward(shape: Outline): void {
  const cos = cosineAt(angleEntry(90)), sin = sineAt(angleEntry(90));
  for (let i = 0; i < shape.count; i++) {
    const start = shape.at(i), end = shape.after(i);
    const dx = end.x - start.x, dy = end.y - start.y;
    const x = start.x + dx / 2, y = start.y + dy / 2;
    const rayX = x + (cos * dx + sin * dy) - x, rayY = y + (cos * dy - sin * dx) - y;
    let crossings = 0;
    for (let j = 0; j < shape.count; j++) {
      const from = shape.at(j), to = shape.after(j);
      const sideX = to.x - from.x, sideY = to.y - from.y;
      const cross = sideY * rayX - sideX * rayY;
      const onSide = (rayX * (y - from.y) - rayY * (x - from.x)) / cross;
      if (cross == 0 || onSide < 0 || onSide > 1) continue;
      if (((sideX * (y - from.y) - sideY * (x - from.x)) / cross) * -(dx * dx + dy * dy) > 0.01) crossings++;
    }
    start.outward = (crossings & 1) == 0;
  }
}

/** A mask holds only alpha, rounded to a byte. */
function inkOf(alpha: f64): u32 {
  return <u32>Math.round(max(min(alpha, 1), 0) * 255) << 24;
}

function paintLayer(outline: Outline, index: i32, percent: f64, wash: Wash): void {
  const size = max(wash.reachX, wash.reachY);
  const width = (size / 25 + (<f64>index / 24) * (size / 30 - size / 25)) * wash.border;
  paintOutline(outline, changetype<usize>(slot(Slot.Points)), inkOf(percent / 100), inkOf(wash.border * 0.01), width);
}

/** The wash's grain: faint discs rubbed out around its centre. */
function rubOut(wash: Wash): void {
  const texture = 9 * wash.texture, size = 1.3 * min(wash.reachX, wash.reachY);
  const ink = inkOf(((5 - 0.3) * texture) / 255);
  useEraser(ink);
  for (let i = 0, count = <i32>(uniform(80, 110) * (2 + texture * 1.5)); i < count; i++) {
    const x = wash.centreX + normal() * (wash.reachX / 1.3), y = wash.centreY + normal() * (wash.reachY / 1.3);
    const diameter = uniform(0.03 * size, 0.45 * size);
    if (ink && i % 5) dot(x, y, diameter);
  }
}

/** `at` holds ten outlines, `bytes` apart. The first is the shape, with each corner's bleed. */
export function beginWash2(at: usize, bytes: usize): void {
  const wash = changetype<Wash>(WASH_2);
  room = at;
  stride = bytes;
  mostCorners = 2024 * max(0.2, 2 * wash.strength);
  loadGenerator();
  const shape = slot(Slot.Shape);
  findOutward(shape);
  grow(shape, slot(Slot.Body), Spread.Own, wash);
  const few = grow(scatter(shape, slot(Slot.Spare), 0.1, wash), slot(Slot.Layer), Spread.Own, wash);
  flip(scatter(few, slot(Slot.Scattered), 0.75, wash));
}

/** Paints the layers from `first` to `last`, and then rubs out the grain. */
export function paintLayers2(first: i32, last: i32): void {
  const wash = changetype<Wash>(WASH_2);
  const body = slot(Slot.Body), spare = slot(Slot.Spare), layer = slot(Slot.Layer);
  const percent = 2 * wash.opacity * (1 + wash.texture / 2);
  for (let i = first; i <= last; i++) {
    if (i % 4 == 0) memory.copy(changetype<usize>(body), changetype<usize>(grow(body, spare, Spread.Own, wash)), 32 * (spare.count + 1));
    for (let k = 0; k < 3 && i % 2 == 0; k++) {
      grow(cut(body, (k == 0 ? 1 : k == 1 ? 0.7 : 0.4) - 0.0125 * i), slot(Slot.Trimmed + k), Spread.Own, wash);
    }
    for (let k = 0; k < 3; k++) {
      paintLayer(grow(grow(slot(Slot.Trimmed + k), spare, Spread.Large, wash), layer, Spread.Strength, wash), i, percent, wash);
    }
    if (wash.scatters) {
      grow(flip(grow(slot(Slot.Scattered), spare, Spread.Large, wash)), layer, Spread.Strength, wash);
      paintLayer(layer, i, percent * (3 * wash.texture), wash);
    }
    if (i % 2 == 0) {
      paintLayer(grow(grow(cut(body, wash.darkerShare), spare, Spread.Own, wash), layer, Spread.Large, wash), i, 2 * percent, wash);
    }
  }
  if (wash.texture != 0) rubOut(wash);
  saveGenerator();
}
