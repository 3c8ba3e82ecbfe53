// Draws an SVG as an image, where a browser runs no script and loads nothing.

// Two colours are the same to a viewer if no channel differs by more than this.
const SAME = 2;

// willReadFrequently keeps the canvas on the processor, so every machine draws the same pixels.
const contexts = {};
const contextOf = (side) => (contexts[side] ??= new OffscreenCanvas(side, side).getContext("2d", { willReadFrequently: true }));

/** The pixels of the drawing in the middle of a white or a clear square, or null if the browser cannot read it. */
async function pixelsOf(text, { side, size: [width, height], isClear }) {
  const image = new Image();
  // A data URL stays in this process. A blob would go through the browser's main one, which takes a third longer.
  image.src = `data:image/svg+xml,${encodeURIComponent(text)}`;
  const loaded = await new Promise((resolve) => {
    image.onload = () => resolve(true);
    image.onerror = () => resolve(false);
  });
  if (!loaded) return null;
  const context = contextOf(side);
  context.fillStyle = "#fff";
  context[isClear ? "clearRect" : "fillRect"](0, 0, side, side);
  context.drawImage(image, (side - width) >> 1, (side - height) >> 1, width, height);
  return new Uint32Array(context.getImageData(0, 0, side, side).data.buffer);
}

function differ(one, other) {
  if (one === other) return false;
  const apart = (shift) => Math.abs(((one >> shift) & 255) - ((other >> shift) & 255)) > SAME;
  return apart(0) || apart(8) || apart(16);
}

/** Sending raw pixels takes longer than drawing them. A run of up to 255 equal ones becomes red, green, blue and its length. */
function encoded(pixels) {
  let runs = 0;
  for (let start = 0, end = 0; start < pixels.length; start = end) {
    const colour = pixels[start];
    const last = Math.min(pixels.length, start + 255);
    while (end < last && pixels[end] === colour) end++;
    pixels[runs++] = (colour & 0xffffff) | ((end - start) << 24);
  }
  const bytes = new Uint8Array(pixels.buffer, 0, 4 * runs);
  if (bytes.toBase64) return bytes.toBase64();
  let binary = "";
  for (let at = 0; at < bytes.length; at += 8192) binary += String.fromCharCode.apply(null, bytes.subarray(at, at + 8192));
  return btoa(binary);
}
