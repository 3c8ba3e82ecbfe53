// Walking along a line or curve in small steps, as p5.brush 1 does to stamp a stroke or to trace an outline.

import { dot } from "../transform";
import { direction, normal, uniform } from "./random";

/** Where the walk is, and what it follows. js/fast/brush1.js fills in the fields, in this order. */
@unmanaged
class Walk {
  x: f64;
  y: f64;
  walked: f64;
  /** The segment that was last looked up, and how far along the curve it starts. */
  segment: f64;
  segmentStart: f64;
  /** The canvas's size, and where the sketch's origin has been moved to. */
  width: f64;
  height: f64;
  shiftX: f64;
  shiftY: f64;
}

export const enum Tip { Pencil, Spray, Marker }

/** The brush, and this stroke's pressure curve. */
@unmanaged
class Brush {
  weight: f64;
  size: f64;
  vibration: f64;
  definition: f64;
  quality: f64;
  peak: f64;
  breadth: f64;
  steepness: f64;
  endPressure: f64;
  peakPressure: f64;
}

export const WALK = memory.data(offsetof<Walk>(), 16);
export const BRUSH = memory.data(offsetof<Brush>(), 16);

/** A count, and then that many numbers. Beyond them lies NaN, as JavaScript's arithmetic would make of `undefined`. */
@unmanaged
class List {
  count: f64;

  @inline at(index: f64): f64 {
    return index >= 0 && index < this.count ? load<f64>(changetype<usize>(this) + (<usize><i32>index << 3), 8) : NaN;
  }

  @inline get last(): f64 {
    return this.at(this.count - 1);
  }
}

// A curve is segments of given lengths, with a heading and a pressure at the start of each.
let lengths = changetype<List>(0), headings = changetype<List>(0), pressures = changetype<List>(0);
let curveLength: f64, curveTurn: f64, smooth: bool;
let lastLookedUp: f64;

export function useCurve(segments: List, angles: List, weights: List, length: f64, turn: f64, isSmooth: bool): void {
  lengths = segments;
  headings = angles;
  pressures = weights;
  curveLength = length;
  curveTurn = turn;
  smooth = isSmooth;
  lastLookedUp = NaN;
}

/** Finds the first segment that ends beyond the distance walked, going on from the last one found if it can. */
function findSegment(walk: Walk): void {
  const goesOn = walk.walked >= lastLookedUp && walk.segment >= 0;
  let segment: f64 = goesOn ? walk.segment : -1, start: f64 = goesOn ? walk.segmentStart : 0;
  for (let end: f64 = goesOn ? start + lengths.at(segment) : 0; end <= walk.walked; end += lengths.at(++segment)) start = end;
  walk.segment = segment;
  walk.segmentStart = start;
  lastLookedUp = walk.walked;
}

/** A heading or pressure within the segment last found. It turns the short way round. */
function interpolate(walk: Walk, values: List): f64 {
  let from = values.at(walk.segment);
  let to = walk.segment + 1 < values.count ? values.at(walk.segment + 1) : from;
  if (abs(to - from) > 180) {
    if (to > from) to = -(360 - to);
    else from = -(360 - from);
  }
  const value = from + ((walk.walked - walk.segmentStart) / lengths.at(walk.segment)) * (to - from);
  return from < to ? max(min(value, to), from) : max(min(value, from), to);
}

function stepAlongCurve(walk: Walk, step: f64, scale: f64): void {
  let heading = headings.last;
  if (!(walk.walked > curveLength)) {
    findSegment(walk);
    heading = (smooth ? interpolate(walk, headings) : headings.at(walk.segment)) + curveTurn;
  }
  const along = direction(0 - heading);
  walk.x += step * f64x2.extract_lane(along, 0);
  walk.y += step * f64x2.extract_lane(along, 1);
  walk.walked += step * (1 / scale);
}

/** Within `reach` times the canvas's size from its centre. A walk stops for good beyond 1, and paints within 0.55. */
@inline
function isWithin(walk: Walk, reach: f64): bool {
  const across = reach * walk.width, down = reach * walk.height;
  return walk.x >= -across - walk.shiftX && walk.x <= across - walk.shiftX && walk.y >= -down - walk.shiftY && walk.y <= down - walk.shiftY;
}

/** How far the walk is from the pressure's peak, in half breadths of the curve. */
@inline
function fromPeak(walk: Walk, length: f64, peak: f64, breadth: f64): f64 {
  return abs((walk.walked - peak * length) / ((breadth * length) / 2));
}

function stampPencil(walk: Walk, brush: Brush, length: f64, pressure: f64): void {
  const off = fromPeak(walk, length, 0.5, 0.9), fifth = off * off * (off * off) * off;
  const looseness = 0.2 + (1 / (1 + fifth * fifth)) * (1.2 - 0.2);
  const scatter = brush.weight * brush.vibration * (brush.definition + ((1 - brush.definition) * normal() * looseness) / pressure);
  if (!(uniform(0, brush.quality * pressure) > 0.4)) return;
  const x = walk.x + 0.7 * scatter * uniform(-1, 1), y = walk.y + scatter * uniform(-1, 1);
  dot(x, y, pressure * brush.size * uniform(0.85, 1.15));
}

function stampSpray(walk: Walk, brush: Brush, pressure: f64): void {
  const scatter = brush.weight * brush.vibration * pressure + (brush.weight * normal() * brush.vibration) / 3;
  const diameter = brush.size * uniform(0.9, 1.1);
  for (let i: f64 = 0; i < brush.quality / pressure; i++) {
    const radius = uniform(0.9, 1.1) * scatter;
    const across = radius * uniform(-1, 1);
    dot(walk.x + across, walk.y + uniform(-1, 1) * sqrt(radius * radius - across * across), diameter);
  }
}

function stampMarker(walk: Walk, brush: Brush, pressure: f64): void {
  const scatter = brush.weight * brush.vibration;
  const x = walk.x + scatter * uniform(-1, 1), y = walk.y + scatter * uniform(-1, 1);
  dot(x, y, brush.weight * brush.size * pressure);
}

/** Stamps a curve at `scale`, or else a straight line with this heading. */
export function paintStroke1(tip: Tip, length: f64, steps: f64, step: f64, curved: bool, scaleOrHeading: f64): void {
  const walk = changetype<Walk>(WALK), brush = changetype<Brush>(BRUSH);
  const straight = direction(-scaleOrHeading);
  for (let i: f64 = 0; i < steps && isWithin(walk, 1); i++) {
    if (isWithin(walk, 0.55)) {
      const bell = 1 / (1 + Math.pow(fromPeak(walk, length, brush.peak, brush.breadth), 2 * brush.steepness));
      let pressure = brush.endPressure + bell * (brush.peakPressure - brush.endPressure);
      if (curved) pressure *= walk.walked > curveLength ? pressures.last : interpolate(walk, pressures);
      if (tip == Tip.Pencil) stampPencil(walk, brush, length, pressure);
      else if (tip == Tip.Spray) stampSpray(walk, brush, pressure);
      else stampMarker(walk, brush, pressure);
    }
    if (curved) {
      stepAlongCurve(walk, step, scaleOrHeading);
    } else {
      walk.x += step * f64x2.extract_lane(straight, 0);
      walk.y += step * f64x2.extract_lane(straight, 1);
      walk.walked += step;
    }
  }
}

/** Writes points of the curve as pairs of numbers, about `gap` of a segment apart. Returns how many. */
export function traceCurve1(points: usize, steps: f64, gap: f64): i32 {
  const walk = changetype<Walk>(WALK);
  let count = 0;
  let sinceLast: f64 = 0, nextSegment: f64 = 0;
  for (let i: f64 = 0; i < steps; i++) {
    if (isWithin(walk, 1)) stepAlongCurve(walk, 0.5, 1);
    else walk.walked = NaN;
    findSegment(walk);
    sinceLast += 0.5;
    const isDue = sinceLast >= lengths.at(walk.segment) * gap * uniform(0.7, 1.3);
    if ((isDue || walk.segment >= nextSegment) && abs(walk.x) > 0) {
      v128.store(points + (count++ << 4), f64x2(walk.x, walk.y));
      sinceLast = 0;
      if (walk.segment >= nextSegment) nextSegment++;
    }
  }
  return count;
}
