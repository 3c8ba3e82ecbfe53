// Repairs to the values and names that a sketch gives p5.brush.

// By version: the other version's name, and this one's.
const RENAMED = {
  v1: { fillBleed: "bleed", hatchStyle: "setHatch", move: "segment", wash: "fill", noWash: "noFill" },
  v2: { bleed: "fillBleed", setHatch: "hatchStyle", segment: "move" },
};
// For an unknown brush that contains no known name: the first of these that fits and exists.
const LOOKALIKES = [
  [/pastel|crayon|chalk|cont[eé]/, "charcoal"],
  [/colou?r.*pencil/, "cpencil"],
  [/[3-9]b|soft|graphite/, "2B"],
  [/pencil/, "HB"],
  [/ink|liner|nib|quill/, "pen"],
  [/air|splat/, "spray"],
  [/water|wash|paint|oil|acrylic|gouache|felt|round|flat/, "marker"],
];

function nearestBrush(name, known) {
  const lower = brief(name).toLowerCase();
  const words = lower.split(/[^a-z0-9]+/);
  const longestFirst = [...known].sort((a, b) => b.length - a.length);
  return (
    known.find((candidate) => candidate.toLowerCase() === lower) ??
    longestFirst.find((candidate) => words.includes(candidate.toLowerCase())) ??
    longestFirst.find((candidate) => candidate.length > 3 && lower.includes(candidate.toLowerCase())) ??
    LOOKALIKES.find(([pattern, candidate]) => pattern.test(lower) && known.includes(candidate))?.[1] ??
    "HB"
  );
}

/** The arguments of `spline` or `polygon`, with the points as a list of [x, y]. */
function asPointList(args, channel) {
  const isObject = (point) => typeof point?.x === "number" && !Array.isArray(point);
  const isPoint = (point) => isObject(point) || (Array.isArray(point) && typeof point[0] === "number");
  const pairs = (flat) => flat.flatMap((x, index) => (index % 2 || index + 1 === flat.length ? [] : [[x, flat[index + 1]]]));
  let [points, ...rest] = args;
  if (typeof points === "number" && args.length >= 4) {
    channel.repair("points given one by one");
    [points, rest] = [pairs(args), args.length % 2 ? args.slice(-1) : []];
  } else if (isPoint(points) && isPoint(rest[0])) {
    channel.repair("points given one by one");
    [points, rest] = [args.filter(isPoint), args.filter((arg) => !isPoint(arg))];
  }
  if (!Array.isArray(points)) return args;
  if (typeof points[0] === "number") {
    channel.repair("points given as a flat list");
    points = pairs(points);
  } else if (points.some(isObject)) {
    channel.repair("points given as objects");
    points = points.map((point) => (isObject(point) ? [point.x, point.y, point.pressure] : point));
  }
  return [points, ...rest];
}

/** Replaces `window.brush` with a forgiving front. `stage` is from repair-canvas.js. */
function mendBrush(job, channel, stage) {
  const real = window.brush;
  // Settings that work, and are meant to be called, before there is a canvas.
  const needsNoCanvas = /^(load|preload|instance|add|seed|noiseSeed|box|scaleBrushes|colorCache)$/;
  let loaded = job.libraries === "v2";
  let target;

  function load(...args) {
    loaded = true;
    target = args[0] ?? p5.instance._renderer;
    real.load(...args);
  }
  stage.whenBrushIsDue = () => loaded || load();

  function knownBrush([name, ...rest]) {
    const known = real.box();
    if (known.includes(name)) return [name, ...rest];
    const nearest = nearestBrush(name, known);
    channel.repair(`unknown brush: ${brief(name)} became ${nearest}`);
    return [nearest, ...rest];
  }
  const points = (args) => asPointList(args, channel);
  const mends = { pick: knownBrush, set: knownBrush, setHatch: knownBrush, hatchStyle: knownBrush, spline: points, polygon: points };

  const special = {
    load(...args) {
      // Loading again for the same canvas would only drop unblended paint and open more WebGL contexts.
      if (stage.ready && job.facts.paints && (args[0] || target !== p5.instance._renderer)) load(...args);
    },
    instance() {}, // An instance-mode sketch is run on the global instance.
    preload() {}, // It only loads image tips.
    add(name, options) {
      if (options?.type !== "image") return real.add(name, options);
      channel.repair("images are not loaded");
    },
    field(name) {
      real.field(name);
      if (real.listFields().includes(name)) return;
      channel.repair(`unknown field: ${brief(name)}`);
      real.noField();
    },
  };

  const front = { __proto__: null };
  for (const [name, member] of Object.entries(real)) {
    const call = special[name] ?? member;
    const mend = mends[name];
    const early = needsNoCanvas.test(name);
    front[name] = typeof member !== "function" || /^[A-Z]/.test(name) ? member : (...args) => {
      if (!loaded && !early && stage.ready) {
        channel.repair("brush.load() was missing");
        load();
      }
      stage.watch(name, args);
      return call(...(mend ? mend(args) : args));
    };
  }
  for (const [theirs, ours] of Object.entries(RENAMED[job.libraries])) {
    front[theirs] ??= (...args) => {
      channel.repair(`other version's name: brush.${theirs} is brush.${ours}`);
      return front[ours](...args);
    };
  }
  window.brush = new Proxy(front, {
    get: (_, name) => front[name] ?? (typeof name !== "string" || name === "then" ? undefined : () => {
      channel.repair(`invented method: brush.${brief(name)}`);
    }),
  });
}
