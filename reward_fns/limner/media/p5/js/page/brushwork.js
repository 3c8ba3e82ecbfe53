// How much of a picture the brush painted.

const BLOCK = 4; // pixels on a side that are averaged, which hides grain
const VISIBLE_CHANGE = 8; // levels of 255
const FAINTEST_EDGE = 3;

/** The picture's mean colours by block, three numbers to a block. */
function blockMeans({ pixels, width, height }) {
  const bytes = new Uint8Array(pixels);
  const [columns, rows] = [Math.floor(width / BLOCK), Math.floor(height / BLOCK)];
  const means = new Float32Array(3 * columns * rows);
  for (let y = 0; y < rows * BLOCK; y++) {
    for (let x = 0; x < columns * BLOCK; x++) {
      const block = 3 * (Math.floor(y / BLOCK) * columns + Math.floor(x / BLOCK));
      for (let channel = 0; channel < 3; channel++) means[block + channel] += bytes[3 * (y * width + x) + channel] / (BLOCK * BLOCK);
    }
  }
  return means;
}

/** Blocks that all have the commonest colour of these. */
function barePaper(means) {
  const counts = new Map();
  let commonest = { count: 0, at: 0 };
  for (let at = 0; at < means.length; at += 3) {
    const key = (means[at] << 16) | (means[at + 1] << 8) | means[at + 2];
    const count = (counts.get(key) ?? 0) + 1;
    counts.set(key, count);
    if (count > commonest.count) commonest = { count, at };
  }
  return means.map((_, at) => means[commonest.at + (at % 3)]);
}

/**
 * `brush_area` is the share of the canvas that the brush changed, and `brush_edges` the share of the picture's edges,
 * by contrast, that are gone without it. `plain` is the picture without the brush; if there is none, that is bare paper.
 */
function measureBrushwork(picture, plain) {
  const full = blockMeans(picture);
  const comparable = plain?.pixels && plain.width === picture.width && plain.height === picture.height;
  const without = comparable ? blockMeans(plain) : plain ? full : barePaper(full);
  const row = 3 * Math.floor(picture.width / BLOCK);
  const contrast = (a, i, b, j) => Math.max(Math.abs(a[i] - b[j]), Math.abs(a[i + 1] - b[j + 1]), Math.abs(a[i + 2] - b[j + 2]));
  const edge = (means, at, step) => Math.max(contrast(means, at, means, at - step) - FAINTEST_EDGE, 0);
  let [changed, allEdges, plainEdges] = [0, 0, 0];
  for (let at = 0; at < full.length; at += 3) {
    if (contrast(full, at, without, at) > VISIBLE_CHANGE) changed++;
    if (at < row || at % row === 0) continue;
    for (const step of [3, row]) {
      allEdges += edge(full, at, step);
      plainEdges += Math.min(edge(full, at, step), edge(without, at, step));
    }
  }
  const share = (part, whole) => (whole ? Math.round((1000 * part) / whole) / 1000 : 0);
  return { brush_area: share(3 * changed, full.length), brush_edges: share(allEdges - plainEdges, allEdges) };
}
