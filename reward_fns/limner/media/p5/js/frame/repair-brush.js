// What the sketch sees as `brush`: a wrapper that repairs names and values, and passes each call on to p5.brush.

// By version: the other version's name, and this one's.
const RENAMED = {
  v1: { fillBleed: "bleed", hatchStyle: "setHatch", move: "segment", wash: "fill", noWash: "noFill" },
  v2: { bleed: "fillBleed", setHatch: "hatchStyle", segment: "move" },
};
// How many of a call's first arguments are positions and sizes.
const MEASURES = { line: 4, flowLine: 3, rect: 4, circle: 3, arc: 3 };
// Settings that work, and are meant to be called, before there is a canvas.
const NEEDS_NO_CANVAS = /^(load|preload|instance|add|seed|noiseSeed|box|scaleBrushes|colorCache)$/;
const ELLIPSE_POINTS = 32;
const LONG_OUTLINE = 500; // pixels

/** p5's shapes, which p5.brush lacks, made of those that it has. */
function p5Shapes(wrapper) {
  return {
    ellipse(x, y, width, height = width) {
      if (width === height) return wrapper.circle(x, y, width / 2);
      const turns = Array.from({ length: ELLIPSE_POINTS }, (_, i) => (2 * Math.PI * i) / ELLIPSE_POINTS);
      return wrapper.polygon(turns.map((turn) => [x + (width / 2) * Math.cos(turn), y + (height / 2) * Math.sin(turn)]));
    },
    triangle: (...args) => wrapper.polygon(inGroups(args, 2)),
    quad: (...args) => wrapper.polygon(inGroups(args, 2)),
    square: (x, y, side) => wrapper.rect(x, y, side, side),
    point: (x, y) => wrapper.line(x - 0.5, y, x + 0.5, y),
    bezier: (...args) => wrapper.spline([args.slice(0, 2), ...alongBezier(inGroups(args, 2))]),
    curve: (...args) => (args.length === 8 && typeof args[0] === "number" ? wrapper.line(...args.slice(2, 6)) : wrapper.spline(...args)),
    background: (...args) => window.background(...args),
  };
}

/** Replaces `window.brush`. `mainCanvas` is from repair-canvas.js. Returns the shape tracker of repair-shapes.js. */
function repairBrush(job, internals, guard, mainCanvas, channel) {
  const real = window.brush;
  const v1 = job.libraries === "v1";
  const wrapper = { __proto__: null };
  let loaded = !v1;
  let target;

  function load(...args) {
    loaded = true;
    target = args[0] ?? p5.instance._renderer;
    real.load(...args);
  }
  mainCanvas.loadBrush = () => loaded || load();

  function knownBrush([name, ...rest]) {
    const known = real.box();
    if (known.includes(name)) return [name, ...rest];
    const nearest = nearestBrush(name, known);
    channel.repair(`unknown brush: ${shorten(name)} became ${nearest}`);
    return [nearest, ...rest];
  }

  // p5.brush 1 takes any colour without a word, and then fails at each stroke.
  let lastInk = "#000000";
  function ink(colour) {
    if ((colour = guard.colour(colour)) == null) channel.repair("a colour is missing");
    return (lastInk = colour ?? lastInk);
  }
  function points(args) {
    const [list, ...rest] = asPointList(args, channel);
    return [usablePoints(list, channel), ...rest];
  }
  const hatchBrush = ([name, ...rest]) => knownBrush(rest.length ? [name, guard.colour(rest[0]), ...rest.slice(1)] : [name]);
  const firstColour = (args) => (args.length ? [guard.colour(args[0]), ...args.slice(1)] : args);
  const repairArguments = {
    pick: knownBrush,
    set: ([name, colour, ...rest]) => knownBrush([name, ink(colour), ...rest]),
    stroke: (args) => (args.length === 1 ? [ink(args[0])] : args),
    fill: firstColour,
    wash: firstColour,
    setHatch: hatchBrush,
    hatchStyle: hatchBrush,
    hatch: (args) => usableHatch(args, channel),
    spline: points,
    polygon: points,
  };

  /** A curve needs three points. Through two, p5.brush silently draws nothing. */
  function lineForCurve([from, to]) {
    channel.repair("a curve through two points is a line");
    if ((internals.stroke ?? internals.state.stroke).isActive) real.line(from[0], from[1], to[0], to[1]);
  }

  /** In a field and without bleed, p5.brush 1 traces a filled shape at every half pixel. A large one takes seconds. */
  function ignoringCostlyField(perimeter, draw) {
    const { fields, fill } = internals;
    if (!(v1 && fields.isActive && fill.isActive && fill.bleed_strength < 0.005 && perimeter > LONG_OUTLINE)) return draw();
    channel.repair("a large wash without bleed does not follow the field");
    fields.isActive = false;
    try {
      return draw();
    } finally {
      fields.isActive = true;
    }
  }

  const shapes = trackShapes((given, curvature, close) => {
    const list = usablePoints(given, channel);
    if (list.length < 2) return channel.repair("a brush shape has fewer than two points");
    if (list.length === 2 && curvature > 0) return lineForCurve(list);
    const perimeter = list.reduce((sum, [x, y], i) => sum + Math.hypot(x - list.at(i - 1)[0], y - list.at(i - 1)[1]), 0);
    return ignoringCostlyField(perimeter, () => {
      real.beginShape(curvature);
      for (const point of list) real.vertex(...point);
      return real.endShape(close);
    });
  }, channel);

  const replaced = {
    ...shapes.brushMethods,
    load(...args) {
      if (!mainCanvas.ready) return v1 && job.traits.paints ? channel.repair("brush.load() came before createCanvas()") : undefined;
      // Loading again for the same canvas would only drop unblended paint and open more WebGL contexts.
      if (job.traits.paints && (args[0] || target !== p5.instance._renderer)) load(...args);
    },
    instance() {}, // An instance-mode sketch is run on the global instance.
    preload() {}, // It only loads image tips.
    add(name, options) {
      if (options?.type !== "image") return real.add(name, options);
      channel.repair("images are not loaded");
    },
    field(name) {
      const known = v1 ? (real.field(name), real.listFields()) : real.listFields();
      if (known.includes(name)) return v1 ? undefined : real.field(name);
      channel.repair(`unknown field: ${shorten(name)}`);
      real.noField();
    },
    spline: (list, curvature) => (list?.length === 2 && curvature !== 0 ? lineForCurve(list) : real.spline(list, curvature)),
    arc(...args) {
      if (args.length < 6) return real.arc(...args);
      channel.repair("p5's shape on the brush: brush.arc with a width and a height");
      const [x, y, width, height, start, stop] = args;
      const sketch = p5.instance;
      const angles = Array.from({ length: CURVE_STEPS + 1 }, (_, i) => start + ((stop - start) * i) / CURVE_STEPS);
      return wrapper.spline(angles.map((angle) => [x + (width / 2) * sketch.cos(angle), y + (height / 2) * sketch.sin(angle)]));
    },
    rect: (...args) => ignoringCostlyField(2 * (Math.abs(args[2]) + Math.abs(args[3])), () => real.rect(...args)),
  };

  for (const [name, member] of Object.entries({ ...real, ...replaced })) {
    const repair = repairArguments[name];
    const early = NEEDS_NO_CANVAS.test(name);
    const measures = MEASURES[name] ?? 0;
    wrapper[name] = typeof member !== "function" || /^[A-Z]/.test(name) ? member : (...args) => {
      if (!loaded && !early && mainCanvas.ready) load();
      for (let i = 0; i < measures; i++) {
        if (!isWithinReach(args[i])) return channel.repair(`missing, too large or not a number: brush.${name}`);
      }
      try {
        mainCanvas.watch(name, args);
        return member(...(repair ? repair(args) : args));
      } catch (error) {
        throw guard.blame(error, `brush.${name}`);
      }
    };
  }

  function addStandIn(name, repair, call) {
    wrapper[name] ??= (...args) => (channel.repair(repair), call(...args));
  }
  for (const [theirs, ours] of Object.entries(RENAMED[job.libraries])) {
    addStandIn(theirs, `other version's name: brush.${theirs} is brush.${ours}`, (...args) => wrapper[ours](...args));
  }
  for (const [name, draw] of Object.entries(p5Shapes(wrapper))) addStandIn(name, `p5's shape on the brush: brush.${name}`, draw);
  // p5.brush 2 follows p5's own transforms, and has none of its own.
  for (const name of v1 ? [] : ["push", "pop", "translate", "rotate", "scale"]) {
    addStandIn(name, `other version's name: brush.${name} is ${name}`, (...args) => window[name](...args));
  }
  window.brush = new Proxy(wrapper, {
    get: (_, name) => wrapper[name] ?? (typeof name !== "string" || name === "then" ? undefined : () => {
      channel.repair(`invented method: brush.${shorten(name)}`);
    }),
  });
  return shapes;
}
