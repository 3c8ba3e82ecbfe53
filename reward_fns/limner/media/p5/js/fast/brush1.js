// p5.brush 1's loops over corners and steps, handed to wasm/brush1/. The library still holds all the settings.

const STANDARD_FIELDS = { curved: [2, 0], truncated: [3, 0], zigzag: [2, 0], waves: [3, 1], seabed: [2, 1] };
const TIPS = { __proto__: null, default: 0, spray: 1, marker: 2 };

/** `maskOf(graphics)` is the stand-in (masks.js) for one of the library's masks. */
function speedUpBrush1(internals, traits, memory, maskOf, unsupported) {
  const { wasm } = memory;
  const { stroke, fill, fields, mixer, transform, tables } = internals;
  const { Polygon, Plot } = brush;
  const layOut = outlineRoom(memory);
  const [curveRoom, pointRoom] = [memory.scratch(), memory.scratch()];
  const isNumeric = (value) => typeof value === "number" || typeof value === "boolean";
  wasm.prepareRandom1();
  memory.write(wasm.ANGLES_1.value, tables.c);
  memory.write(wasm.ANGLES_1.value + 8 * tables.c.length, tables.s);

  /** Runs WebAssembly that goes on with the library's random numbers. */
  function withRandom(action) {
    const generator = internals.generator();
    const at = wasm.GENERATOR_1.value / 4;
    memory.ints.set([generator.s0 * 2 ** 32, generator.s1 * 2 ** 32, generator.s2 * 2 ** 32, generator.c], at);
    const result = action();
    const fraction = (index) => (memory.ints[at + index] >>> 0) / 2 ** 32;
    Object.assign(generator, { s0: fraction(0), s1: fraction(1), s2: fraction(2), c: memory.ints[at + 3] });
    return result;
  }

  // The library fills five flow fields at the start, used or not. For one that the sketch never names, we only draw
  // the random numbers that it takes: a few, and for some fields one more for each cell.
  const skipped = new Set();
  wrap(fields, "refresh", (refresh, ...args) => {
    const name = fields.current;
    if (fields.ready || traits.fields.includes(name) || !Object.hasOwn(STANDARD_FIELDS, name)) return refresh(...args);
    const [draws, perCell] = STANDARD_FIELDS[name];
    skipped.add(name);
    internals.target().noise(0); // Its first call draws from Math.random.
    withRandom(() => wasm.skipRandom1(draws + perCell * fields.num_columns * fields.num_rows));
  });
  wrap(fields, "create", (create) => (create(), (fields.ready = true)));
  wrap(brush, "field", (field, name) => (field(name), skipped.has(name) && unsupported("a flow field under a computed name")));

  internals.replaceWash(class {
    constructor(points, bleeds, centre) {
      Object.assign(this, { points, bleeds, centre });
    }

    fill(colour, intensity, texture) {
      const { width, height } = internals.target();
      const [x, y] = transform.trans();
      mixer.watercolor = true;
      mixer.blend(colour, false, false, true);
      const graphics = mixer.masks[0];
      const mask = maskOf(graphics);
      graphics.push();
      graphics.translate(x + width / 2, y + height / 2);
      graphics.rotate(transform.rotation);
      graphics.scale(internals.scale());
      // The inks go through p5, which clamps and rounds them, and ignores one that is not a number.
      const alphas = [5, 7, 4, 5].map((part, i) => intensity / part + (i ? (texture * intensity) / (i === 3 ? 6 : 3) : 0));
      const inks = alphas.map((alpha) => (graphics.fill(255, 0, 0, alpha), mask.useInk("fill")));
      graphics.stroke(255, 0, 0, 0.5 + 1.5 * fill.border_strength);
      inks.push(mask.useInk("stroke"));
      graphics.erase(3.5 * (3 * texture) - tables.map(intensity, 80, 120, 0.3, 1, true), 0);
      inks.push(mask.useInk("fill"));
      graphics.noErase();
      mask.useTransform();
      // An outline ends with at most 116 times as many corners, and a few more if it is small.
      const room = layOut(this.points, this.bleeds, 7, 128 * (this.points.length + 16));
      memory.ints.set(inks, wasm.WASH_INKS.value / 4);
      withRandom(() => wasm.paintWash1(...room, this.centre.x, this.centre.y, fill.bleed_strength, fill.direction == "out", texture !== 0));
      mask.forgetInk();
      graphics.pop();
    }
  });

  /** Whether WebAssembly can walk this curve from here. A flow field or an odd value is left to the library. */
  function canWalk(plot, x, y) {
    const numbers = plot ? [x, y, plot.length, plot.dir, ...plot.segments, ...plot.angles, ...plot.pres] : [x, y];
    return !fields.isActive && numbers.every(isNumeric);
  }

  /** Runs `action` on a walk from `position`, and leaves the position and the curve where it ended. */
  function walk(position, plot, action) {
    if (plot) {
      const lists = [plot.segments, plot.angles, plot.pres];
      let at = curveRoom(8 * lists.reduce((sum, list) => sum + list.length + 1, 0));
      const addresses = lists.map((list) => (memory.write(at, [list.length, ...list]), (at += 8 * (list.length + 1)) - 8 * (list.length + 1)));
      wasm.useCurve(...addresses, plot.length, plot.dir, plot.type === "curve");
    }
    const { width, height } = internals.target();
    memory.write(wasm.WALK.value, [position.x, position.y, 0, plot?.index ?? 0, plot?.suma ?? 0, width, height, ...transform.trans()]);
    const result = withRandom(action);
    const [x, y, plotted, index, suma] = memory.read(wasm.WALK.value, 5);
    Object.assign(position, { x, y, plotted });
    if (plot) Object.assign(plot, { index, suma });
    return result;
  }

  wrap(stroke, "draw", (draw, scaleOrHeading, isPlot) => {
    const { position, plot, length, w: weight } = stroke;
    const tip = stroke.list.get(stroke.name).param;
    const plain = tip.type in TIPS && tip.pressure?.type !== "custom" && !stroke.cr && typeof tip.definition !== "string";
    const numeric = [length, weight, scaleOrHeading, tip.spacing, ...(tip.pressure?.min_max ?? [])].every(isNumeric);
    if (!plain || !numeric || !canWalk(plot, position.x, position.y)) return draw(scaleOrHeading, isPlot);
    if (!isPlot) stroke.dir = scaleOrHeading;
    stroke.pushState();
    const step = stroke.spacing();
    const steps = Math.round((isPlot ? length * scaleOrHeading : length) / step);
    const [peak, breadth] = [0.5 + tip.pressure.curve[0] * stroke.a, 1 - tip.pressure.curve[1] * stroke.b];
    const mask = maskOf(stroke.mask);
    mask.useInk("fill");
    mask.useTransform();
    memory.write(wasm.BRUSH.value, [weight, tip.weight, tip.vibration, tip.definition, tip.quality, peak, breadth, stroke.cp, stroke.min, stroke.max]);
    walk(position, plot, () => wasm.paintStroke1(TIPS[tip.type], length, steps, step, isPlot, scaleOrHeading));
    return stroke.popState();
  });

  wrap(Plot.prototype, "genPol", function (trace, x, y, scale, forHatching) {
    if (!fields.ready || !canWalk(this, x, y)) return trace(x, y, scale, forHatching);
    const steps = Math.round(this.length / 0.5);
    const at = pointRoom(16 * (steps > 0 ? steps : 1));
    const count = walk({ x, y }, this, () => wasm.traceCurve1(at, steps, forHatching ? 0.15 : fill.bleed_strength * 3));
    return new Polygon(inGroups([...memory.read(at, 2 * count)], 2));
  });
}
