// What Python calls.

/** The picture and what was painted in it, or null if the browser cannot read the drawing. */
globalThis.drawSvg = async (job) => {
  const pixels = await pixelsOf(job.text, job);
  if (!pixels) return null;
  const { source, root, origins } = layOut(job.text, job.size);
  const shapes = paintedShapes(root);
  const ground = shapes.length && isWhiteGround(shapes[0], job.size) ? shapes[0].element : null;
  const seen = await seenShapes(shapes, root, pixels, job);
  const writing = seen.filter((shape) => shape.element.localName === "text");
  const showing = seen.flatMap((shape) => [...withAncestors(shape.element)]).map((element) => origins.get(element));
  const facts = {
    ...countShapes(source, new Set(showing), job.text),
    text_height: writing.reduce((most, shape) => Math.max(most, Math.min(shape.box.height / job.side, 1e6) || 0), 0),
  };
  const paint = summary(seen.filter((shape) => shape.element !== ground), styleOf(root));
  root.replaceChildren();
  return { facts, paint, runs: encoded(pixels) };
};

/** The picture's colours and its opacity, with nothing behind it. */
globalThis.drawClearSvg = async (job) => {
  const pixels = await pixelsOf(job.text, { ...job, isClear: true });
  if (!pixels) return null;
  const opacity = new Uint32Array(pixels.length);
  for (let at = 0; at < pixels.length; at++) opacity[at] = pixels[at] >>> 24;
  return { runs: encoded(pixels), opacity: encoded(opacity) };
};

/** What the shapes cover, as left, top, right and bottom. One that is sized in percent has no say. */
globalThis.measureSvg = (job) => {
  const { root } = layOut(job.text, job.size);
  const shapes = paintedShapes(root).filter((shape) => !shape.element.getAttribute("width")?.includes("%"));
  const least = (edge) => shapes.reduce((far, shape) => Math.min(far, edge(shape.box) - shape.strokeWidth / 2), Infinity);
  const edges = [least((box) => box.left), least((box) => box.top), -least((box) => -box.right), -least((box) => -box.bottom)];
  return edges.every(Number.isFinite) ? edges : null;
};

/** A white rectangle behind everything adds nothing to the white that a drawing starts on. */
function isWhiteGround({ element, box, fill, stroke }, [width, height]) {
  const isWhite = !stroke && fill?.colours.every((colour) => colour === "#ffffff");
  return isWhite && element.matches("rect, path") && box.width >= 0.98 * width && box.height >= 0.98 * height;
}

/** How many shapes the source has, and how many of them change no pixel. */
function countShapes(source, showing, text) {
  const effects = [...source.querySelectorAll(EFFECTS)].filter((effect) => effect.id && text.includes(`#${effect.id}`));
  const borrowed = effects.flatMap((effect) => [...effect.querySelectorAll("use")]).map((use) => source.getElementById(linkOf(use)));
  const inUse = new Set([...effects, ...borrowed]);
  const shapes = [...source.querySelectorAll(`${SHAPES}, use`)];
  const hidden = shapes.filter((shape) => !showing.has(shape) && ![...withAncestors(shape)].some((each) => inUse.has(each)));
  return { shapes: shapes.length, hidden_shapes: hidden.length };
}

function summary(shapes, rootStyle) {
  const paints = shapes.flatMap((shape) => [shape.fill, shape.stroke, ...shape.markers]).filter(Boolean);
  const colours = new Set(paints.flatMap((paint) => paint.colours));
  const background = colourOf(rootStyle.backgroundColor);
  if (background?.alpha >= FAINTEST && background.hex !== "#ffffff") colours.add(background.hex);
  const stroked = shapes.filter((shape) => shape.stroke);
  return {
    shapes: shapes.length,
    filled: shapes.filter((shape) => shape.fill).length,
    stroke_widths: stroked.map((shape) => shape.strokeWidth),
    caps: stroked.map((shape) => shape.cap),
    colours: [...colours],
    has_gradients: rootStyle.backgroundImage.includes("gradient(") || paints.some((paint) => paint.gradient) || shapes.some((shape) => shape.hasFade),
  };
}
