// A `Math` for p5.brush alone. Growing a wash draws a million normal deviates, each with a logarithm and a cosine, and
// V8 leaves compiled code to compute those. These are inlined instead, and agree with V8's to about the last bit.

/** Runs p5.brush's source with it. */
function loadWithQuickMath(source, loadScript) {
  const TURN = 2 * Math.PI;
  const cosines = new Float64Array(257);
  const sines = new Float64Array(257);
  const logarithms = new Float64Array(1025);
  for (let i = 0; i <= 256; i++) [cosines[i], sines[i]] = [Math.cos((i * TURN) / 256), Math.sin((i * TURN) / 256)];
  for (let i = 32; i <= 1024; i++) logarithms[i] = Math.log(i / 1024);

  const standard = Object.fromEntries(Object.getOwnPropertyNames(Math).map((name) => [name, Math[name]]));
  const own = (window.limnerMath = { ...standard });
  loadScript(`{const Math = limnerMath;${source}\n}`);
  delete window.limnerMath;

  // Only now, so that the table of cosines that p5.brush has just built is the same in both engines.
  Object.assign(own, {
    cos(x) {
      const i = (x * (256 / TURN) + 0.5) | 0;
      const d = x - i * (TURN / 256);
      const s = d * d;
      if (!(x > 0 && x < TURN)) return Math.cos(x);
      return cosines[i] * (1 - s * (1 / 2 - s * (1 / 24 - s * (1 / 720)))) - sines[i] * d * (1 - s * (1 / 6 - s * (1 / 120)));
    },
    log(x) {
      if (!(x > 0.03125 && x <= 1)) return Math.log(x);
      const i = (x * 1024 + 0.5) | 0;
      const z = (x * 1024 - i) / (x * 1024 + i);
      const s = z * z;
      return logarithms[i] + z * (2 + s * (2 / 3 + s * (2 / 5 + s * (2 / 7))));
    },
    hypot(x, y) {
      const larger = Math.max(Math.abs(x), Math.abs(y));
      if (!(larger > 0 && larger < Infinity)) return Math.hypot(x, y);
      return Math.sqrt((x / larger) * (x / larger) + (y / larger) * (y / larger)) * larger;
    },
  });
}
