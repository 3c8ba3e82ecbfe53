// p5.brush 2's random numbers and its table of angles. js/fast/brush2.js copies their state in and out.

/** The generator's counter (Mulberry32), whether a normal deviate is saved, and that deviate: three 64-bit floats. */
export const GENERATOR_2 = memory.data(24, 16);
/** Cosines, then sines, for each quarter of a degree, as 32-bit floats. */
export const ANGLES_2 = memory.data(2 * 1440 * 4, 16);
/** Two pools of 512 normal deviates: how far a side spreads, and how its bleed changes. */
export const POOLS = memory.data(2 * 512 * 8, 16);

const INCREMENT: u32 = 0x6d2b79f5;
let counter: u32;

export function loadGenerator(): void {
  counter = <u32><i32>load<f64>(GENERATOR_2);
}

export function saveGenerator(): void {
  store<f64>(GENERATOR_2, <f64><i32>counter);
}

@inline
export function skip(draws: i32): void {
  counter += INCREMENT * <u32>draws;
}

@inline
function draw(): u32 {
  const state = (counter += INCREMENT);
  let mixed = (state ^ (state >> 15)) * (state | 1);
  mixed ^= mixed + (mixed ^ (mixed >> 7)) * (mixed | 61);
  return mixed ^ (mixed >> 14);
}

@inline
export function uniform(low: f64, high: f64): f64 {
  return low + <f64>draw() * (1.0 / 4294967296.0) * (high - low);
}

@inline
export function fromPool(pool: i32): f64 {
  return load<f64>(POOLS + ((pool * 512 + <i32>(draw() >> 23)) << 3));
}

/** The table's entry for an angle from -360 up to 360 degrees. */
@inline
export function angleEntry(degrees: f64): usize {
  return ANGLES_2 + (<i32>(4 * (degrees < 0 ? degrees + 360 : degrees)) << 2);
}

@inline
export function cosineAt(entry: usize): f64 {
  return load<f32>(entry);
}

@inline
export function sineAt(entry: usize): f64 {
  return load<f32>(entry, 1440 * 4);
}

/** A standard normal deviate. Box-Muller makes two, and the second is saved for the next call. */
export function normal(): f64 {
  const saved = load<f64>(GENERATOR_2, 8) != 0;
  store<f64>(GENERATOR_2, saved ? 0 : 1, 8);
  if (saved) return load<f64>(GENERATOR_2, 16);
  const radius = sqrt(-2 * Math.log(1 - uniform(0, 1)));
  const entry = angleEntry(360 * uniform(0, 1));
  store<f64>(GENERATOR_2, radius * sineAt(entry), 16);
  return radius * cosineAt(entry);
}
