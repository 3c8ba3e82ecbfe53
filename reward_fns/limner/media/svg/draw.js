// Draws an SVG as an image, where a browser runs no script and loads nothing, and returns its pixels.
async ({ text, size }) => {
  const image = new Image();
  // A data URL stays in this process. A blob would go through the browser's main one, which takes a third longer.
  image.src = `data:image/svg+xml,${encodeURIComponent(text)}`;
  const loaded = await new Promise((resolve) => {
    image.onload = () => resolve(true);
    image.onerror = () => resolve(false);
  });
  if (!loaded) return null;

  // willReadFrequently keeps the canvas on the processor, so every machine draws the same pixels.
  const canvas = (globalThis.canvas ??= new OffscreenCanvas(size, size));
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.fillStyle = "#fff";
  context.fillRect(0, 0, size, size);
  context.drawImage(image, 0, 0, size, size);
  const pixels = new Uint32Array(context.getImageData(0, 0, size, size).data.buffer);

  // Sending raw pixels takes longer than drawing them. Each run of up to 255 equal pixels becomes four bytes:
  // red, green, blue and the run's length.
  let runs = 0;
  for (let start = 0, end = 0; start < pixels.length; start = end) {
    const colour = pixels[start];
    const last = Math.min(pixels.length, start + 255);
    while (end < last && pixels[end] === colour) end++;
    pixels[runs++] = (colour & 0xffffff) | ((end - start) << 24);
  }
  const bytes = new Uint8Array(pixels.buffer, 0, 4 * runs);
  let binary = "";
  for (let at = 0; at < bytes.length; at += 8192) binary += String.fromCharCode.apply(null, bytes.subarray(at, at + 8192));
  return btoa(binary);
}
