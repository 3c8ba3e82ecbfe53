// Mixing a mask's paint into the canvas as p5.brush 2's shader does. A wash is darker where its alpha changes quickly.

import { Bitmap, clamp, greater, lesser, nearest, plus, times, unpack, whole } from "../bitmap";
import { BAND_BYTES, SPECTRA, STEPS, lastBand, reflectance, reflected, split, square, storeLinear, toSrgb } from "../spectrum";
import { average, paint, replace, surface } from "../surface";

const AMOUNTS = 2040; // steps in the amount of paint: a multiple of 255

// Pixels waiting to be mixed: a row of four values for each quantity.
const QUEUE = memory.data(10 * 16, 16);
const UNDER = 0, OVER = 48, AMOUNT = 96, PIXEL = 112, KEY = 128;
let waiting: usize = 0;
const SHARES = memory.data(7 * 16, 16);
/** The queued pigments' absorption in each band, and then their luminance. It is worked out again when one changes. */
const PIGMENT = memory.data(40 * 16, 16);
let pigmentChanged: bool;

// Neighbouring pixels often have the same colour and amount, so results are remembered: a key and a colour to an entry.
const REMEMBERED = 4096;
const RESULTS = memory.data(REMEMBERED * 16, 16);
let pass: u64 = 0;

@inline
function entryOf(key: u64): usize {
  return RESULTS + (<usize>((key * 0x9e3779b97f4a7c15) >> 52) << 4);
}

@inline
function reflectanceIn(band: usize): v128 {
  return reflectance(f32x4.mul(v128.load(SHARES), v128.load32_splat(band)), SHARES, band);
}

@inline
function absorptionIn(band: usize): v128 {
  const share = reflectanceIn(band);
  return f32x4.div(square(f32x4.sub(f32x4.splat(1), share)), f32x4.add(share, share));
}

function flush(): void {
  let at = PIGMENT;
  if (pigmentChanged) {
    split(QUEUE + OVER, SHARES);
    for (let band = SPECTRA; band < lastBand; band += BAND_BYTES) v128.store((at += 16), absorptionIn(band));
    v128.store(PIGMENT, reflectanceIn(lastBand));
    pigmentChanged = false;
    at = PIGMENT;
  }
  split(QUEUE + UNDER, SHARES);
  // Each paint counts by its luminance and by the square of its amount.
  const one = f32x4.splat(1), amount = v128.load(QUEUE, AMOUNT);
  const ofOver = f32x4.mul(v128.load(PIGMENT), square(amount));
  const over = f32x4.div(ofOver, plus(ofOver, reflectanceIn(lastBand), square(f32x4.sub(one, amount)))), under = f32x4.sub(one, over);
  let red = f32x4.splat(0), green = red, blue = red;
  for (let band = SPECTRA; band < lastBand; band += BAND_BYTES) {
    const mixed = reflected(plus(f32x4.mul(under, absorptionIn(band)), over, v128.load((at += 16))));
    red = plus(red, mixed, v128.load32_splat(band, 28));
    green = plus(green, mixed, v128.load32_splat(band, 32));
    blue = plus(blue, mixed, v128.load32_splat(band, 36));
  }
  const redGreen = v128.or(nearest(toSrgb(red)), i32x4.shl(nearest(toSrgb(green)), 8));
  v128.store(SHARES, v128.or(redGreen, v128.or(i32x4.shl(nearest(toSrgb(blue)), 16), i32x4.splat(0xff000000))));
  for (let i: usize = 0; i < waiting; i++) {
    const rgba = load<u32>(SHARES + (i << 2)), key = load<u64>(QUEUE + (i << 3), KEY);
    store<u64>(entryOf(key), key);
    store<u32>(entryOf(key), rgba, 8);
    replace(load<usize>(QUEUE + (i << 2), PIXEL), rgba);
  }
  waiting = 0;
}

const LANE_DARKNESS = memory.data(16, 16);

function enqueue(pixel: usize, key: u64, rgba: u32, amount: i32, colour: v128, darkness: f32): void {
  const lane = QUEUE + (waiting << 2);
  // The canvas counts as lying over white.
  const under = plus(f32x4.splat(<f32>(~rgba >> 24)), unpack(rgba), f32x4.splat(<f32>(rgba >> 24) / 255));
  storeLinear(lane + UNDER, nearest(times(clamp(under, 0, 255), <f32>(STEPS / 255))));
  if (darkness != load<f32>(LANE_DARKNESS + (waiting << 2))) {
    store<f32>(LANE_DARKNESS + (waiting << 2), darkness);
    storeLinear(lane + OVER, nearest(times(clamp(f32x4.sub(times(colour, 1 - darkness), f32x4.splat(darkness / 2)), 0, 1), <f32>STEPS)));
    pigmentChanged = true;
  }
  store<f32>(lane, <f32>amount / <f32>AMOUNTS, AMOUNT);
  store<usize>(lane, pixel, PIXEL);
  store<u64>(QUEUE + (waiting << 3), key, KEY);
  if (++waiting == 4) flush();
}

@inline
function alphaAt(mask: Bitmap, x: i32, y: i32): f32 {
  return <f32>load<u8>(mask.at(min(max(x, 0), mask.width - 1), min(max(y, 0), mask.height - 1)));
}

/** For each block of two by two pixels in a row, from 0 to 1, how quickly the alpha changes in it and its two neighbours. */
function findEdges(mask: Bitmap, y: i32, to: usize): void {
  let before: f32 = 0, here: f32 = 0;
  for (let x = (mask.left & ~1) - 2; x < mask.right + 2; x += 2) {
    const first = alphaAt(mask, x, y + 1);
    const across = alphaAt(mask, x + 1, y + 1) - first, down = alphaAt(mask, x, y) - first;
    const t = lesser(greater((sqrt(across * across + down * down) * (<f32>15 / 255) - 0.05) * (<f32>1 / 0.3), 0), 1);
    const next = t * t * (3 - 2 * t);
    if (x > mask.left) store<f32>(to + ((x - 2) << 1), before + here + next);
    before = here;
    here = next;
  }
}

const EDGE_ROWS = memory.data(3 * 4128, 16);

export function mixMask2(mask: Bitmap, isStroke: bool, r: f32, g: f32, b: f32): void {
  const colour = f32x4(r, g, b, 0);
  pass += <u64>1 << 52;
  if (!pass) memory.fill(RESULTS, 0, REMEMBERED * 16);
  v128.store(LANE_DARKNESS, f32x4.splat(-1));
  let above = EDGE_ROWS, level = EDGE_ROWS + 4128, below = EDGE_ROWS + 2 * 4128;
  if (!isStroke) {
    findEdges(mask, (mask.top & ~1) - 2, level);
    findEdges(mask, mask.top & ~1, below);
  }
  for (let y = mask.top; y < mask.bottom; y++) {
    if (!isStroke && (y == mask.top || !(y & 1))) {
      const oldest = above;
      above = level;
      level = below;
      findEdges(mask, (y & ~1) + 2, (below = oldest));
    }
    const row = mask.at(0, y), pixels = surface.at(0, y);
    for (let x = mask.left; x < mask.right; x++) {
      const alpha: i32 = load<u8>(row + x);
      if (!alpha) continue;
      const block = (x & ~1) << 1, pixel = pixels + (x << 4);
      const edges: f32 = isStroke ? 0 : load<f32>(above + block) + load<f32>(level + block) + load<f32>(below + block);
      const amount = min(alpha * (AMOUNTS / 255) + whole(edges * (<f32>AMOUNTS * 0.1 / 9) + 0.5), AMOUNTS);
      const under = average(pixel), key = pass | (<u64>(amount + 1) << 32) | under;
      if (load<u64>(entryOf(key)) == key) replace(pixel, load<u32>(entryOf(key), 8));
      else enqueue(pixel, key, under, amount, colour, isStroke ? greater((<f32>alpha / 255 - 0.7) / 2, 0) : 0);
    }
  }
  if (waiting) flush();
}

/** The shader also writes the canvas back wherever there is no paint. That shows in blend modes other than BLEND. */
export function repaintBare2(mask: Bitmap, left: i32, top: i32, right: i32, bottom: i32): void {
  for (let y = top; y < bottom; y++) {
    for (let x = left; x < right; x++) {
      if (!load<u8>(mask.at(x, y))) paint(surface.at(x, y), unpack(average(surface.at(x, y))), i32x4.splat(-1));
    }
  }
}
