// Flat triangles with four samples to a pixel, shaded once at the pixel's centre as a GPU does.

import { clamp, greater, lesser, pack, plus, times, whole } from "./bitmap";
import { flushPigment, mixSampled } from "./brush1/pigment";
import { Clip, antialiased, clip, paint, plain, surface } from "./surface";
import { sample, texture, tint } from "./texture";

export const enum Shader { Solid, Gradient, Textured, Pigment }
/** What trims a stroke's cap or join, or a point. */
const enum Trim { None, Disc, HalfPlane, Strip }

/**
 * A triangle is 24 floats (js/fast/shapes.js writes them): for each corner x and y, and a colour or texture position;
 * then the trim's kind, centre, direction and reach.
 */
const CORNER = 24, TRIM = 72, TRIANGLE = 96;
const SUBPIXELS: f32 = 16;

let shader: Shader;
let colour: v128;

export function useShader(kind: Shader): void {
  shader = kind;
}

@inline
function premultiplied(straight: v128): v128 {
  const alpha = f32x4.extract_lane(straight, 3);
  return clamp(times(f32x4.replace_lane(straight, 3, 1), alpha * 255), 0, 255);
}

export function useColour(r: f32, g: f32, b: f32, a: f32): void {
  colour = premultiplied(f32x4(r, g, b, a));
}

export function drawTriangles(at: usize, count: i32): void {
  for (const end = at + count * TRIANGLE; at < end; at += TRIANGLE) triangle(at);
}

@inline
function snapped(at: usize): f32 {
  return nearest<f32>(load<f32>(at) * SUBPIXELS) / SUBPIXELS;
}

@inline
function trimmed(at: usize, kind: Trim, x: f32, y: f32): bool {
  const dx = x - load<f32>(at, TRIM + 4), dy = y - load<f32>(at, TRIM + 8);
  const reach = load<f32>(at, TRIM + 20);
  if (kind == Trim.Disc) return dx * dx + dy * dy > reach * reach;
  const along = dx * load<f32>(at, TRIM + 12) + dy * load<f32>(at, TRIM + 16);
  return (kind == Trim.Strip ? abs(along) : along) > reach;
}

function triangle(at: usize): void {
  // From the top down, so that two triangles compute a shared edge alike and leave no gap or overlap.
  let a = at, b = at + CORNER, c = at + 2 * CORNER, spare: usize;
  if (snapped(b + 4) < snapped(a + 4)) { spare = a; a = b; b = spare; }
  if (snapped(c + 4) < snapped(b + 4)) { spare = b; b = c; c = spare; }
  if (snapped(b + 4) < snapped(a + 4)) { spare = a; a = b; b = spare; }
  const ax = snapped(a), ay = snapped(a + 4), bx = snapped(b), by = snapped(b + 4), cx = snapped(c), cy = snapped(c + 4);
  const area = (bx - ax) * (cy - ay) - (cx - ax) * (by - ay);
  const width = <f32>surface.width, height = <f32>surface.height;
  if (!(abs(area) > 0 && abs(area) < 1e30 && cy > 0 && ay < height)) return;

  const atA = v128.load(a, 8);
  const toB = f32x4.sub(v128.load(b, 8), atA), toC = f32x4.sub(v128.load(c, 8), atA);
  const perX = times(f32x4.sub(times(toB, cy - ay), times(toC, by - ay)), 1 / area);
  const perY = times(f32x4.sub(times(toC, bx - ax), times(toB, cx - ax)), 1 / area);
  const long = f32x4.splat((cx - ax) / (cy - ay)), upper = f32x4.splat((bx - ax) / (by - ay)), lower = f32x4.splat((cx - bx) / (cy - by));
  const sampleX = antialiased ? f32x4(0.375, 0.875, 0.125, 0.625) : f32x4.splat(0.5);
  const sampleY = antialiased ? f32x4(0.875, 0.625, 0.375, 0.125) : f32x4.splat(0.5);
  const trim = <Trim>load<f32>(at, TRIM);
  const opaque = shader == Shader.Solid && plain && trim == Trim.None && clip == Clip.None && f32x4.extract_lane(colour, 3) == 255;
  const solid = i32x4.splat(pack(colour));

  for (let row = whole(greater(ay, 0)), end = whole(ceil(lesser(cy, height))); row < end; row++) {
    const y = f32x4.add(f32x4.splat(<f32>row), sampleY);
    const inside = v128.and(f32x4.gt(y, f32x4.splat(ay)), f32x4.le(y, f32x4.splat(cy)));
    const fromTop = f32x4.sub(y, f32x4.splat(ay));
    const one = plus(f32x4.splat(ax), fromTop, long);
    const other = v128.bitselect(
      plus(f32x4.splat(ax), fromTop, upper),
      plus(f32x4.splat(bx), f32x4.sub(y, f32x4.splat(by)), lower),
      f32x4.le(y, f32x4.splat(by)),
    );
    // For each sample, the first column covered and the one after the last.
    const first = v128.bitselect(clamp(f32x4.ceil(f32x4.sub(f32x4.pmin(one, other), sampleX)), 0, width), f32x4.splat(width), inside);
    const after = v128.and(clamp(f32x4.ceil(f32x4.sub(f32x4.pmax(one, other), sampleX)), 0, width), inside);
    const from = lesser(lesser(f32x4.extract_lane(first, 0), f32x4.extract_lane(first, 1)), lesser(f32x4.extract_lane(first, 2), f32x4.extract_lane(first, 3)));
    const to = greater(greater(f32x4.extract_lane(after, 0), f32x4.extract_lane(after, 1)), greater(f32x4.extract_lane(after, 2), f32x4.extract_lane(after, 3)));
    const atRow = plus(atA, perY, f32x4.splat(<f32>row + 0.5 - ay));
    let pixel = surface.at(whole(from), row);
    for (let x = from; x < to; x += 1, pixel += 16) {
      const covered = v128.and(f32x4.ge(f32x4.splat(x), first), f32x4.lt(f32x4.splat(x), after));
      if (opaque) {
        v128.store(pixel, v128.bitselect(solid, v128.load(pixel), covered));
      } else if (v128.any_true(covered) && (trim == Trim.None || !trimmed(at, trim, x + 0.5, <f32>row + 0.5))) {
        if (shader == Shader.Solid) paint(pixel, colour, covered);
        else shade(pixel, covered, plus(atRow, perX, f32x4.splat(x + 0.5 - ax)));
      }
    }
  }
  if (shader == Shader.Pigment) flushPigment();
}

function shade(pixel: usize, covered: v128, value: v128): void {
  const u = f32x4.extract_lane(value, 0), v = f32x4.extract_lane(value, 1);
  if (shader == Shader.Pigment) mixSampled(pixel, covered, u, v);
  else paint(pixel, shader == Shader.Gradient ? premultiplied(value) : clamp(f32x4.mul(sample(texture, u, v), tint), 0, 255), covered);
}
