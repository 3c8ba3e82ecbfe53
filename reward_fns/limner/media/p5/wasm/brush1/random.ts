// p5.brush 1's random numbers and its table of angles. A picture is the same only if every number is drawn in the same order.

/** Three 32-bit fractions and a carry, of a multiply-with-carry generator (Alea). js/fast/brush1.js copies them in and out. */
export const GENERATOR_1 = memory.data(16, 16);
/** Cosines, then sines, for each quarter of a degree. */
export const ANGLES_1 = memory.data(2 * 1440 * 8, 16);

const MULTIPLIER: u64 = 2091639;
const PER_UNIT: f64 = 1.0 / 4294967296.0;

@inline
export function draw(): u32 {
  const product = MULTIPLIER * <u64>load<u32>(GENERATOR_1) + <u64>load<u32>(GENERATOR_1, 12);
  store<u32>(GENERATOR_1, load<u32>(GENERATOR_1, 4));
  store<u32>(GENERATOR_1, load<u32>(GENERATOR_1, 8), 4);
  store<u32>(GENERATOR_1, <u32>product, 8);
  store<u32>(GENERATOR_1, <u32>(product >> 32), 12);
  return <u32>product;
}

/** Draws `count` numbers, to `at` and onward by `stride` bytes. */
export function drawMany(at: usize, stride: usize, count: i32): void {
  let first: u64 = load<u32>(GENERATOR_1), second: u64 = load<u32>(GENERATOR_1, 4), third: u64 = load<u32>(GENERATOR_1, 8);
  let carry: u64 = load<u32>(GENERATOR_1, 12);
  for (let i = 0; i < count; i++, at += stride) {
    const product = MULTIPLIER * first + carry;
    first = second;
    second = third;
    third = product & 0xffffffff;
    carry = product >> 32;
    store<u32>(at, <u32>product);
  }
  v128.store(GENERATOR_1, i32x4(<i32>first, <i32>second, <i32>third, <i32>carry));
}

const DISCARDED = memory.data(4);

export function skipRandom1(count: i32): void {
  drawMany(DISCARDED, 0, count);
}

@inline
export function between(drawn: u32, low: f64, high: f64): f64 {
  return low + <f64>drawn * PER_UNIT * (high - low);
}

@inline
export function uniform(low: f64, high: f64): f64 {
  return between(draw(), low, high);
}

// For each 256th of a turn, its cosine and sine. For each 128th from 1 to 2, its reciprocal and logarithm.
const TURNS = memory.data(256 * 16, 16);
const LOGARITHMS = memory.data(129 * 16, 16);

export function prepareRandom1(): void {
  for (let i = 0; i < 256; i++) v128.store(TURNS + 16 * i, f64x2(Math.cos((i * Math.PI) / 128), Math.sin((i * Math.PI) / 128)));
  for (let i = 0; i <= 128; i++) v128.store(LOGARITHMS + 16 * i, f64x2(1 / (1 + <f64>i / 128), Math.log(1 + <f64>i / 128)));
}

@inline
function series(x: v128, constant: f64, rest: v128): v128 {
  return f64x2.add(f64x2.splat(constant), f64x2.mul(x, rest));
}

/** Two standard normal deviates (Box-Muller), each from two draws. They are right to about the last bit. */
@inline
export function normals(radiusA: u32, turnA: u32, radiusB: u32, turnB: u32): v128 {
  // The logarithm of 2^exponent * mantissa, from the table's nearest entry and a series for the rest.
  const u = f64x2.sub(f64x2.splat(1), f64x2.mul(f64x2(<f64>radiusA, <f64>radiusB), f64x2.splat(PER_UNIT)));
  const fraction = v128.and(u, i64x2.splat(0xfffffffffffff));
  const entry = i64x2.shr_u(i64x2.add(fraction, i64x2.splat(<i64>1 << 44)), 45);
  const one = f64x2.splat(1);
  const fromEntry = f64x2.sub(v128.or(fraction, one), i64x2.add(i64x2.shl(entry, 45), one));
  const exponent = f64x2.sub(v128.or(i64x2.shr_u(u, 52), f64x2.splat(4503599627370496)), f64x2.splat(4503599627370496 + 1023));
  const logA = v128.load(LOGARITHMS + (i32x4.extract_lane(entry, 0) << 4)), logB = v128.load(LOGARITHMS + (i32x4.extract_lane(entry, 2) << 4));
  const r = f64x2.mul(fromEntry, v128.shuffle<f64>(logA, logB, 0, 2));
  const rest = series(r, 1, series(r, -0.5, series(r, 1.0 / 3, series(r, -0.25, series(r, 0.2, f64x2.splat(-1.0 / 6))))));
  const whole = f64x2.add(f64x2.mul(exponent, f64x2.splat(Math.LN2)), v128.shuffle<f64>(logA, logB, 1, 3));
  const radius = f64x2.sqrt(f64x2.abs(f64x2.mul(f64x2.add(whole, f64x2.mul(r, rest)), f64x2.splat(2))));

  // The cosine likewise.
  const nearA = (turnA + 0x800000) & 0xff000000, nearB = (turnB + 0x800000) & 0xff000000;
  const x = f64x2.mul(f64x2(<f64><i32>(turnA - nearA), <f64><i32>(turnB - nearB)), f64x2.splat(2 * Math.PI * PER_UNIT));
  const square = f64x2.mul(x, x);
  const cosine = series(square, 1, series(square, -0.5, series(square, 1.0 / 24, f64x2.splat(-1.0 / 720))));
  const sine = f64x2.mul(x, series(square, 1, series(square, -1.0 / 6, f64x2.splat(1.0 / 120))));
  const atA = v128.load(TURNS + (nearA >> 20)), atB = v128.load(TURNS + (nearB >> 20));
  const turned = f64x2.sub(f64x2.mul(v128.shuffle<f64>(atA, atB, 0, 2), cosine), f64x2.mul(v128.shuffle<f64>(atA, atB, 1, 3), sine));
  return f64x2.mul(radius, turned);
}

export function normal(): f64 {
  const radius = draw(), turn = draw();
  return f64x2.extract_lane(normals(radius, turn, radius, turn), 0);
}

/** The cosine and sine of an angle in degrees, from the table. */
@inline
export function direction(degrees: f64): v128 {
  let turned = (abs(degrees) < 360 ? degrees : degrees % 360) + 360;
  if (turned >= 360) turned -= turned == 720 ? 720 : 360;
  if (!(turned >= 0)) return f64x2.splat(NaN);
  const entry = ANGLES_1 + (<i32>(4 * turned) << 3);
  return f64x2(load<f64>(entry), load<f64>(entry, 1440 * 8));
}
