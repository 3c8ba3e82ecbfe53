// What each shape on the stage paints with, from the styles that the browser computed.

// A fill or a stroke that hides less of what lies behind it cannot be seen.
const FAINTEST = 0.01;
const MARKERS = ["markerStart", "markerMid", "markerEnd"];

/** A computed colour, in any colour space, as #rrggbb and its alpha. Null for `none` and other keywords. */
function colourOf(text) {
  const plain = text.match(/^rgba?\((\d+), (\d+), (\d+)(?:, ([\d.e-]+))?\)$/);
  if (plain) return { hex: hexOf(plain.slice(1, 4)), alpha: Number(plain[4] ?? 1) };
  if (!text.endsWith(")")) return null;
  const [, opaque, alpha = 1] = text.match(/^(.*?)(?: \/ ([\d.e-]+))?\)$/s);
  const context = contextOf(1);
  context.fillStyle = `${opaque})`;
  context.fillRect(0, 0, 1, 1);
  return { hex: hexOf([...context.getImageData(0, 0, 1, 1).data.slice(0, 3)]), alpha: Number(alpha) };
}

const hexOf = (channels) => `#${channels.map((channel) => Number(channel).toString(16).padStart(2, "0")).join("")}`;
const referredTo = (value) => stage.getElementById(value.match(/^url\("#(.*?)"\)/)?.[1] ?? "");

/**
 * What a fill or stroke puts down: its colours, whether they blend in a gradient, and the least and the most that it
 * hides of what lies behind. `known` holds the answers for gradients, patterns, markers and masks.
 */
function paintOf(value, known) {
  const server = referredTo(value);
  if (server?.matches("linearGradient, radialGradient, pattern")) return contentsOf(server, known);
  const colour = colourOf(value.replace(/^url\(".*?"\) ?/, "")); // A colour may follow a broken reference.
  return { colours: colour ? [colour.hex] : [], gradient: false, least: colour?.alpha ?? 0, most: colour?.alpha ?? 0 };
}

let followed = 0;

function contentsOf(element, known) {
  if (known.has(element)) return known.get(element);
  known.set(element, paintOf("none")); // For one that refers to itself.
  if (followed === DEEPEST) return known.get(element);
  followed++;
  const borrowed = !element.firstElementChild && stage.getElementById(linkOf(element));
  const read = element.localName.endsWith("Gradient") ? stopsOf : shapesIn;
  known.set(element, borrowed ? contentsOf(borrowed, known) : read(element, known));
  followed--;
  return known.get(element);
}

function stopsOf(gradient) {
  const stops = [...gradient.querySelectorAll(":scope > stop")].map(styleOf).map((style) => {
    const colour = colourOf(style.stopColor);
    return { hex: colour?.hex, alpha: (colour?.alpha ?? 0) * style.stopOpacity };
  });
  return {
    colours: stops.filter((stop) => stop.alpha >= FAINTEST).map((stop) => stop.hex),
    gradient: stops.some((stop) => stop.hex !== stops[0].hex || stop.alpha !== stops[0].alpha),
    least: stops.reduce((least, stop) => Math.min(least, stop.alpha), stops.length ? 1 : 0),
    most: stops.reduce((most, stop) => Math.max(most, stop.alpha), 0),
  };
}

function shapesIn(container, known) {
  const paints = [...container.querySelectorAll(SHAPES)].flatMap((element) => {
    const style = styleOf(element);
    return [encloses(element) && partOf(style, "fill", known), partOf(style, "stroke", known)].filter(Boolean);
  });
  const colours = [...new Set(paints.flatMap((paint) => paint.colours))];
  return { colours, gradient: paints.some((paint) => paint.gradient), least: 0, most: 1 };
}

/** A shape's "fill" or "stroke", or null if it has none. */
function partOf(style, part, known) {
  if (part === "stroke" && parseFloat(style.strokeWidth) === 0) return null;
  const paint = paintOf(style[part], known);
  const opacity = style[`${part}Opacity`];
  return paint.most * opacity >= FAINTEST ? { ...paint, isOpaque: paint.least * opacity === 1 } : null;
}

/** Whether a fill has any area. A straight line is black inside unless it says otherwise, and has none. */
function encloses(element) {
  if (!element.matches("path, polyline, polygon")) return element.localName !== "line";
  const { x, y, width, height } = element.getBBox();
  if (!width || !height) return false;
  const side = 32, context = contextOf(side);
  context.reset();
  context.scale(side / width, side / height);
  context.translate(-x, -y);
  context.fill(new Path2D(element.getAttribute("d") ?? `M${element.getAttribute("points")}`));
  return context.getImageData(0, 0, side, side).data.some((channel) => channel > 128);
}

/** What an element and its groups do to all that they hold. */
function effectsOn(element, known, paints) {
  if (!element) return { opacity: 1, isFiltered: false, isBlended: false, hasFade: false };
  if (!known.has(element)) {
    const style = styleOf(element), above = effectsOn(element.parentElement, known, paints);
    const mask = referredTo(style.maskImage);
    known.set(element, {
      opacity: style.display === "none" ? 0 : above.opacity * style.opacity,
      isFiltered: above.isFiltered || style.filter !== "none",
      isBlended: above.isBlended || style.maskImage !== "none" || style.mixBlendMode !== "normal",
      hasFade: above.hasFade || style.maskImage.includes("gradient(") || Boolean(mask && contentsOf(mask, paints).gradient),
    });
  }
  return known.get(element);
}

/** In pixels of the picture, after every transform. */
function strokeWidthOf(element, style, root) {
  const { width, height } = root.viewBox.baseVal;
  const unit = style.strokeWidth.endsWith("%") ? Math.hypot(width, height) / Math.SQRT2 / 100 : 1;
  const matrix = style.vectorEffect === "non-scaling-stroke" ? new DOMMatrix() : element.getScreenCTM();
  const scale = matrix ? Math.sqrt(Math.abs(matrix.a * matrix.d - matrix.b * matrix.c)) : 0;
  return Math.min(parseFloat(style.strokeWidth) * unit * scale || 1e-6, 1e6);
}

/** The shapes whose styles let them be seen. Whether they are seen is for the pixels to say. */
function paintedShapes(root) {
  const paints = new Map(), effects = new Map();
  return drawn(root, SHAPES).flatMap((element) => {
    const style = styleOf(element), { opacity, isFiltered, isBlended, hasFade } = effectsOn(element, effects, paints);
    const fill = element.localName === "line" ? null : partOf(style, "fill", paints);
    const stroke = partOf(style, "stroke", paints);
    const named = element.matches("path, line, polyline, polygon") ? MARKERS.map((name) => referredTo(style[name])) : [];
    const markers = named.filter(Boolean).map((marker) => contentsOf(marker, paints));
    const box = element.getBoundingClientRect();
    const hasExtent = (fill && box.width && box.height) || stroke || markers.length;
    if (style.visibility !== "visible" || opacity < FAINTEST || !hasExtent) return [];

    const spreads = isFiltered || markers.length > 0;
    const isSolid = opacity === 1 && !spreads && !isBlended && [fill, stroke].every((part) => !part || part.isOpaque);
    const strokeWidth = stroke ? strokeWidthOf(element, style, root) : 0;
    return { element, box, fill, stroke, markers, strokeWidth, cap: style.strokeLinecap, spreads, isSolid, hasFade };
  });
}
