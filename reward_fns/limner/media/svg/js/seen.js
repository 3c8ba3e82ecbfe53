// Which shapes can be seen. Solid ones are told apart by drawing each in a colour of its own, and whatever that leaves
// in doubt is taken away to find out whether the picture changes.

// A thinner stroke, in pixels, blends with what lies behind it.
const SOLID_STROKE = 1.5;

/** The shapes that show. One whose fill or stroke is wholly covered loses that part. */
async function seenShapes(shapes, root, pixels, job) {
  const isThick = (shape) => shape.strokeWidth >= SOLID_STROKE;
  const isTagged = (shape) => shape.isSolid && shape.element.localName !== "text" && (shape.fill || isThick(shape));
  const tagged = shapes.filter(isTagged), blended = shapes.filter((shape) => !isTagged(shape));
  const without = (some) => some.map((shape) => [shape.element, { display: "none" }]);

  const ownColours = tagged.map((shape, index) => {
    const fill = shape.fill ? tagColour(2 * index) : "none";
    const stroke = isThick(shape) ? tagColour(2 * index + 1) : "none";
    return [shape.element, { fill, stroke, "shape-rendering": "crispEdges" }];
  });
  const tags = tagged.length ? await restyled(root, [...ownColours, ...without(blended)], job) : [];
  const { present, outlined } = tagsIn(tags, pixels, job.side);

  const seen = [], doubtful = new Map();
  tagged.forEach((shape, index) => {
    const [fillTag, strokeTag] = [tagOf(2 * index), tagOf(2 * index + 1)];
    if (!outlined.has(fillTag) && !outlined.has(strokeTag)) return doubtful.set(fillTag, shape).set(strokeTag, shape);
    const hasStroke = present.has(strokeTag) || !isThick(shape);
    seen.push({ ...shape, fill: present.has(fillTag) ? shape.fill : null, stroke: hasStroke ? shape.stroke : null });
  });

  // A shape that lies exactly under another changes only the blending along that one's edge, which does not count.
  const steps = [1, job.side - 1, job.side, job.side + 1];
  const isOffEdges = (at) => steps.every((step) => tags[at - step] === tags[at] && tags[at + step] === tags[at]);
  const showing = new Set();
  if (doubtful.size) {
    const group = [...new Set(doubtful.values())], rest = await restyled(root, without(group), job);
    const unexplained = new Uint8Array(pixels.length);
    for (let at = 0; at < pixels.length; at++) {
      if (pixels[at] === rest[at] || !differ(pixels[at], rest[at])) continue;
      const onTop = doubtful.get(tags[at] & 0xffffff);
      if (onTop) showing.add(onTop);
      else unexplained[at] = isOffEdges(at);
    }
    for (const shape of group) if (anyWithin(unexplained, shape, job)) showing.add(shape);
  }
  if (blended.length) {
    const rest = await restyled(root, without(blended), job), changed = new Uint8Array(pixels.length);
    for (let at = 0; at < pixels.length; at++) if (pixels[at] !== rest[at] && differ(pixels[at], rest[at])) changed[at] = 1;
    for (const shape of blended) if (anyWithin(changed, shape, job)) showing.add(shape);
  }
  return [...seen, ...[...showing].map((shape) => ({ ...shape, fill: shape.fill && encloses(shape.element) ? shape.fill : null }))];
}

// Multiples of a large odd number, so that two colours that blend at an edge seldom make a third one.
const tagOf = (index) => ((index + 1) * 0x9e3779) & 0xffffff;
const tagColour = (index) => hexOf([0, 8, 16].map((shift) => (tagOf(index) >> shift) & 255));

/** The pixels of the drawing with other styles on some elements. The stage is left as it was. */
async function restyled(root, changes, job) {
  const before = changes.map(([element]) => element.getAttribute("style") ?? "");
  for (const [element, styles] of changes) {
    for (const [name, value] of Object.entries(styles)) element.style.setProperty(name, value, "important");
  }
  const text = new XMLSerializer().serializeToString(root);
  changes.forEach(([element], index) => element.setAttribute("style", before[index]));
  // Once each `use` is replaced, a drawing can be nested too deeply to read. All its shapes are then in doubt.
  return (await pixelsOf(text, job)) ?? new Uint32Array(job.side * job.side);
}

/** The tags that are anywhere in the picture, and those that have an edge with some contrast in the real one. */
function tagsIn(tags, pixels, side) {
  const middle = tags[(side * side + side) / 2] & 0xffffff; // A plain backdrop has no edge.
  const present = new Set([middle]), outlined = new Set([middle]);
  for (let at = side + 1; at < tags.length - 2 * side; at++) {
    for (let step = 1; step <= side; step += side - 1) {
      if (tags[at] === tags[at + step]) continue;
      const one = tags[at] & 0xffffff, other = tags[at + step] & 0xffffff;
      if (outlined.has(one) && outlined.has(other)) continue;
      present.add(one).add(other);
      if (differ(pixels[at - step], pixels[at + step]) || differ(pixels[at], pixels[at + 2 * step])) outlined.add(one).add(other);
    }
  }
  return { present, outlined };
}

/** Whether any pixel that the shape could reach is marked. */
function anyWithin(marked, { box, strokeWidth, spreads }, { side, size }) {
  const reach = spreads ? side : strokeWidth / 2 + 1;
  const [left, top] = size.map((length) => (side - length) >> 1);
  const edges = [left + box.left - reach, top + box.top - reach, left + box.right + reach, top + box.bottom + reach];
  const [x0, y0, x1, y1] = edges.map((at) => Math.min(Math.max(Math.round(at), 0), side));
  for (let y = y0; y < y1; y++) if (marked.subarray(y * side + x0, y * side + x1).includes(1)) return true;
  return false;
}
