// Draws an SVG as an image, where a browser runs no script and loads nothing.
(() => {
  const SHAPES = "circle, ellipse, line, path, polygon, polyline, rect, use, text";
  const TEMPLATES = "defs, clipPath, mask, pattern, marker, symbol";
  // Two colours are the same to a viewer if no channel differs by more than this.
  const SAME = 2;

  // willReadFrequently keeps the canvas on the processor, so every machine draws the same pixels.
  const contexts = {};
  const contextOf = (side) => (contexts[side] ??= new OffscreenCanvas(side, side).getContext("2d", { willReadFrequently: true }));

  /** The pixels of the drawing in the middle of a white square, or null if the browser cannot read it. */
  async function paint(text, side, [width, height]) {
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
    context.fillRect(0, 0, side, side);
    context.drawImage(image, (side - width) >> 1, (side - height) >> 1, width, height);
    return new Uint32Array(context.getImageData(0, 0, side, side).data.buffer);
  }

  function differ(one, other) {
    if (one === other) return false;
    return [0, 8, 16].some((shift) => Math.abs(((one >> shift) & 255) - ((other >> shift) & 255)) > SAME);
  }

  /** How much of what lies behind a shape's fill or stroke it hides, from 0 to 1. A gradient counts as a half. */
  function strength(style, part) {
    const paint = style[part];
    if (paint === "none" || (part === "stroke" && !parseFloat(style.strokeWidth))) return 0;
    const alpha = paint.startsWith("url") ? 0.5 : Number(paint.match(/(?:rgba\(.*,|\/) ([\d.e-]+)\)$/)?.[1] ?? 1);
    return alpha * style[`${part}Opacity`];
  }

  /** The same for the shape's own opacity and that of its groups. What is filtered or masked counts as a half. */
  function throughGroups(element, known) {
    if (!(element instanceof SVGElement)) return 1;
    if (!known.has(element)) {
      const style = getComputedStyle(element);
      const soft = style.filter !== "none" || style.maskImage !== "none" || style.mixBlendMode !== "normal";
      const own = style.display === "none" ? 0 : style.opacity * (soft ? 0.5 : 1);
      known.set(element, own * throughGroups(element.parentNode, known));
    }
    return known.get(element);
  }

  /** Whether the picture has any contrast in and just around a rectangle. */
  function hasContrast(pixels, side, { left, top, right, bottom }) {
    if (right <= 0 || bottom <= 0 || left >= side || top >= side || Math.max(right - left, bottom - top) < 0.5) return false;
    const [x0, y0, x1, y1] = [left - 4, top - 4, right + 4, bottom + 4].map((at) => Math.min(Math.max(Math.round(at), 0), side - 1));
    const first = pixels[y0 * side + x0];
    for (let y = y0; y <= y1; y++) for (let x = x0; x <= x1; x++) if (differ(first, pixels[y * side + x])) return true;
    return right - left > side / 2;
  }

  /** The numbers of the opaque shapes that have a visible edge, from a second drawing in which each has its own colour. */
  async function withVisibleEdge(root, pixels, side, size) {
    const numbers = await paint(new XMLSerializer().serializeToString(root), side, size);
    const seen = new Set();
    for (let at = side + 1; numbers && at < pixels.length - 2 * side; at++) {
      for (let step = 1; step <= side; step += side - 1) {
        if (numbers[at] !== numbers[at + step] && (differ(pixels[at - step], pixels[at + step]) || differ(pixels[at], pixels[at + 2 * step]))) {
          seen.add(numbers[at] & 0xffffff).add(numbers[at + step] & 0xffffff);
        }
      }
    }
    return seen.add(numbers?.[(side * side + side) / 2] & 0xffffff); // A plain backdrop has no edge.
  }

  /** How many shapes there are, and how many of them change no pixel. The cleaned drawing holds no script. */
  async function countShapes(text, pixels, side, size) {
    const root = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
    const holder = document.createElement("div");
    holder.style = `position: fixed; left: ${(side - size[0]) >> 1}px; top: ${(side - size[1]) >> 1}px; width: ${size[0]}px; height: ${size[1]}px`;
    for (const sheet of root.querySelectorAll("style")) sheet.textContent = sheet.textContent.replaceAll(":root", "svg");
    holder.attachShadow({ mode: "closed" }).append(root);
    document.body.append(holder);
    const shapes = [...root.querySelectorAll(SHAPES)], groups = new Map(), opaque = [], others = [];
    let hidden = 0, writing = 0;
    for (const shape of shapes) {
      if (shape.closest(TEMPLATES)) {
        let used = false;
        for (let at = shape; at !== root; at = at.parentNode) used ||= at.id !== "" && text.includes(`#${at.id}`);
        hidden += !used;
        continue;
      }
      const style = getComputedStyle(shape), parts = ["fill", "stroke"].map((part) => strength(style, part));
      const shown = style.visibility === "visible" ? throughGroups(shape, groups) : 0;
      const isUse = shape.localName === "use", isText = shape.localName === "text";
      if (shown === 1 && !isUse && !isText && parts.some(Boolean) && parts.every((part) => part === 0 || part === 1)) {
        opaque.push([shape, parts]);
        continue;
      }
      others.push(shape);
      const box = shape.getBoundingClientRect();
      const visible = shown * (isUse ? 1 : Math.max(...parts)) >= 0.01 && hasContrast(pixels, side, box);
      hidden += !visible;
      if (isText && visible) writing = Math.max(writing, box.height / side);
    }
    holder.remove();
    // Multiples of a large odd number, so that two colours that blend at an edge seldom make a third shape's.
    const numberOf = (index) => ((index + 1) * 0x9e3779) & 0xffffff;
    for (const shape of others) shape.style.setProperty("display", "none", "important");
    opaque.forEach(([shape, parts], index) => {
      const number = numberOf(index), colour = `rgb(${number & 255} ${(number >> 8) & 255} ${number >> 16})`;
      ["fill", "stroke"].forEach((part, at) => shape.style.setProperty(part, parts[at] ? colour : "none", "important"));
      shape.style.setProperty("shape-rendering", "crispEdges", "important");
    });
    if (opaque.length > 1) {
      const seen = await withVisibleEdge(root, pixels, side, size);
      hidden += opaque.filter((_, index) => !seen.has(numberOf(index))).length;
    }
    return { shapes: shapes.length, hidden_shapes: hidden, text_height: writing };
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

  return async ({ text, side, size }) => {
    const pixels = await paint(text, side, size);
    return pixels && { facts: await countShapes(text, pixels, side, size), runs: encoded(pixels) };
  };
})()
