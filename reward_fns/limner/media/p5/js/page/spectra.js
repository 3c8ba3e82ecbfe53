// The spectral tables of p5.brush's pigment shader, read from its source in the layout of wasm/spectrum.ts.

// How many neighbouring bands, from violet to red, are mixed as one. Those joined reflect almost alike or are barely seen.
const BAND_GROUPS = [5, 3, 2, 1, 1, 1, 1, 2, 3, 2, 1, 1, 1, 2, 2, 10];

// Where each version's shader has a band's reflectances, a band's tristimulus values, and a row of the matrix to RGB.
const TABLES = {
  v1: [/i\[\d+\]=max\(1e-4,(x[^)]+)\)/g, /i\+=m\[\d+\]\*vec3\(([^)]+)\)/g, /i\[\d\]=vec3\(([^)]+)\)/g],
  v2: [/R\[\d+\]=max\(SPECTRAL_EPSILON,([^)]+)\)/g, /xyz\+=R\[\d+\]\*vec3\(([^)]+)\)/g, /XYZ_RGB\[\d\]=vec3\(([^)]+)\)/g],
};

function readSpectra(libraries, source) {
  // From "1,2" or "x+y*2", where a name with no factor counts once.
  const numbers = (text) => text.split(/[,+]/).map((term) => Number(term.replace(/^[a-z]$/, "1").replace(/^[a-z]\*/, "")));
  const [reflectances, tristimulus, toRgb] = TABLES[libraries].map((pattern) => [...source.matchAll(pattern)].map((match) => numbers(match[1])));
  if (reflectances.length !== 38 || tristimulus.length !== 38 || toRgb.length !== 3) {
    throw new Error("the libraries' pigment shader is not that of the pinned p5.brush");
  }
  const sum = (bands, value) => bands.reduce((total, band) => total + value(band), 0);
  const seen = (band) => tristimulus[band][0] + tristimulus[band][1] + tristimulus[band][2];
  const all = [...reflectances.keys()];
  const paints = [...reflectances[0].keys()];
  let next = 0;
  const table = BAND_GROUPS.flatMap((size) => {
    const bands = all.slice(next, (next += size));
    return [
      ...paints.map((paint) => sum(bands, (band) => seen(band) * reflectances[band][paint]) / sum(bands, seen)),
      ...toRgb.map((row) => sum(bands, (band) => sum([0, 1, 2], (axis) => row[axis] * tristimulus[band][axis]))),
    ];
  });
  const luminances = paints.map((paint) => sum(all, (band) => tristimulus[band][1] * reflectances[band][paint]));
  return new Float32Array([...table, ...luminances]);
}
