// The spectral tables of p5.brush 1.1.4's pigment shader, read from its source in the layout of wasm/pigment.ts.

// How many neighbouring bands, from violet to red, are mixed as one. Those joined reflect almost alike or are barely seen.
const BAND_GROUPS = [5, 3, 2, 1, 1, 1, 1, 2, 3, 2, 1, 1, 1, 2, 2, 10];

function readSpectra(library) {
  const numbers = (text) => text.split(/,|\+\w\*/).filter(Boolean).map(Number);
  const rows = (pattern) => [...library.matchAll(pattern)].map((match) => numbers(match[1]));
  const reflectances = rows(/i\[\d+\]=max\(1e-4,x([^)]+)\)/g);
  const tristimulus = rows(/i\+=m\[\d+\]\*vec3\(([^)]+)\)/g);
  const toRgb = rows(/i\[\d\]=vec3\(([^)]+)\)/g);
  if (reflectances.length !== 38 || tristimulus.length !== 38 || toRgb.length !== 3) {
    throw new Error("the pigment shader is not that of p5.brush 1.1.4");
  }
  const sum = (bands, value) => bands.reduce((total, band) => total + value(band), 0);
  const seen = (band) => tristimulus[band][0] + tristimulus[band][1] + tristimulus[band][2];
  const all = [...reflectances.keys()];
  const six = [0, 1, 2, 3, 4, 5];
  let next = 0;
  const table = BAND_GROUPS.flatMap((size) => {
    const bands = all.slice(next, (next += size));
    return [
      ...six.map((paint) => sum(bands, (band) => seen(band) * reflectances[band][paint]) / sum(bands, seen)),
      ...toRgb.map((row) => sum(bands, (band) => sum([0, 1, 2], (axis) => row[axis] * tristimulus[band][axis]))),
    ];
  });
  const luminances = six.map((paint) => sum(all, (band) => tristimulus[band][1] * reflectances[band][paint]));
  return new Float32Array([...table, ...luminances]);
}
