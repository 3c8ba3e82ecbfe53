// Limits on p5.brush's work. They count, and do not time, so a sketch meets them alike on every machine and engine.

const MAX_EXTENT = 20_000; // pixels, for a position or size given to p5.brush
const MAX_STROKE_STEPS = 1_000_000; // places where one stroke puts the tip down
const MAX_DENSE_OUTLINE = 1000; // points on the outline of one wash
const THINNED_OUTLINE = 200;

// For a whole sketch. The webgl engine is about ten times slower, so a sketch that falls back to it may do less.
const BUDGETS = {
  drawing: { "brush steps": 20_000_000, washes: 2000 },
  rehearsal: { "brush steps": 4_000_000, washes: 300, "changes of colour": 300, shapes: 100_000 },
};

/** Returns `spend(what, amount)`, which rejects the sketch once it has spent its budget of that. */
function makeBudget(job, channel) {
  const limits = job.rehearsal ? BUDGETS.rehearsal : BUDGETS.drawing;
  const spent = { __proto__: null };
  return (what, amount = 1) => {
    spent[what] = (spent[what] ?? 0) + amount;
    if (spent[what] > limits[what]) channel.overBudget(`more than ${limits[what]} ${what}${job.rehearsal ? " in the webgl engine" : ""}`);
  };
}

/**
 * Counts p5.brush's strokes and washes, and leaves out a stroke that would never end.
 * With `job.withoutBrush` they are only counted.
 */
function limitBrush(job, internals, spend, channel) {
  function mayDraw(steps) {
    if (steps > MAX_STROKE_STEPS) return channel.repair("a stroke is too long or too dense to draw");
    spend("brush steps", steps > 0 ? steps : 0);
    return !job.withoutBrush;
  }
  let lastColour;
  function countColour(colour) {
    if (lastColour !== (lastColour = `${colour}`)) spend("changes of colour");
  }

  if (job.libraries === "v1") {
    const { stroke } = internals;
    wrap(stroke, "draw", (draw, scale, isPlot) => {
      if (job.rehearsal && stroke.list.get(stroke.name).param.blend) countColour(stroke.c);
      if (mayDraw((stroke.length * (isPlot ? scale : 1)) / stroke.spacing())) draw(scale, isPlot);
    });
  } else {
    const draw = internals.drawStroke;
    internals.replaceStroke((scale, isPlot) => {
      if (job.rehearsal) countColour(internals.state.stroke.color);
      if (mayDraw(internals.strokeSteps(isPlot ? scale : 1))) draw(scale, isPlot);
    });
  }

  const fill = () => internals.fill ?? internals.state.fill;
  wrap(brush.Polygon.prototype, "fill", (paint, ...args) => {
    if (args[0] || fill().isActive) spend("washes");
    return paint(...args);
  });
  if (job.withoutBrush) {
    internals.replaceWash(class { fill() {} });
    internals.mixer.blend = () => {};
  }

  // Without bleed, p5.brush 1 puts a point on every half pixel of a curved outline, and a wash then multiplies them by
  // two thousand. The first few such outlines are kept whole.
  const { Polygon } = brush;
  let densePoints = 0;
  wrap(brush.Plot.prototype, "genPol", function (trace, ...args) {
    if (this.length > 10 * MAX_EXTENT) throw new Error("the outline is too long");
    spend("brush steps", this.length > 0 ? this.length : 0);
    const polygon = trace(...args);
    if (polygon.a.length <= MAX_DENSE_OUTLINE || (densePoints += polygon.a.length) < 5 * MAX_DENSE_OUTLINE) return polygon;
    const every = Math.ceil(polygon.a.length / THINNED_OUTLINE);
    return new Polygon(polygon.a.filter((_, index) => index % every === 0));
  });
}
