// Repairs to shapes that are built point by point: p5's calls mixed with p5.brush's, and the other p5 version's curves.

const CURVE_STEPS = 12;

/** Points along a Bézier curve of any order, without its first. */
function alongBezier(controls) {
  const between = (points, t) => points.slice(1).map(([x, y], i) => [points[i][0] + t * (x - points[i][0]), points[i][1] + t * (y - points[i][1])]);
  const at = (points, t) => (points.length === 1 ? points[0] : at(between(points, t), t));
  return Array.from({ length: CURVE_STEPS }, (_, step) => at(controls, (step + 1) / CURVE_STEPS));
}

const inGroups = (list, size) => Array.from({ length: Math.floor(list.length / size) }, (_, i) => list.slice(i * size, (i + 1) * size));

/** Lets each version of p5 take the curves of the other. */
function repairCurves(job, channel) {
  const sketch = p5.instance;
  const note = (name) => channel.repair(`other version's curve: ${name}`);
  if (job.libraries === "v1") {
    let controls = [];
    wrapGlobal("bezierVertex", (add, ...args) => {
      if (args.length !== 2) return add(...args);
      note("bezierVertex");
      if ((controls = [...controls, ...args]).length === 6) add(...controls.splice(0));
    });
    setGlobal("splineVertex", (...args) => (note("splineVertex"), sketch.curveVertex(...args)));
    return;
  }
  function addCurve(name, order, args) {
    note(name);
    const before = sketch.bezierOrder();
    sketch.bezierOrder(order);
    for (const point of inGroups(args, args.length === 3 * order ? 3 : 2).slice(0, order)) sketch.bezierVertex(...point);
    sketch.bezierOrder(before);
  }
  wrapGlobal("bezierVertex", (add, ...args) => (args.length < 6 ? add(...args) : addCurve("bezierVertex", 3, args)));
  setGlobal("quadraticVertex", (...args) => addCurve("quadraticVertex", 2, args));

  // p5 1 does not draw to the first and last points of a spline.
  let ends;
  function hideEnds() {
    ends ??= sketch.splineProperty("ends");
    sketch.splineProperty("ends", sketch.EXCLUDE);
  }
  function restoreEnds() {
    if (ends) sketch.splineProperty("ends", ends);
    ends = undefined;
  }
  setGlobal("curveVertex", (...args) => (note("curveVertex"), hideEnds(), sketch.splineVertex(...args)));
  setGlobal("curve", (...args) => (note("curve"), hideEnds(), sketch.spline(...args), restoreEnds()));
  setGlobal("curveTightness", (amount) => (note("curveTightness"), sketch.splineProperty("tightness", amount)));
  setGlobal("curvePoint", (...args) => (note("curvePoint"), sketch.splinePoint(...args)));
  wrapGlobal("endShape", (end, ...args) => (end(...args), restoreEnds()));
}

/**
 * Sends each point to the shape that is open, whether it was given to p5 or to the brush.
 * `drawBrushShape(points, curvature, close)` paints a finished one.
 */
function trackShapes(drawBrushShape, channel) {
  let brushShape = null; // {points, curvature} while one is open
  let p5Points = null; // how many points p5's open shape or contour has

  function addToBrush(name, args) {
    const { points } = brushShape;
    if (!/bezier|quadratic/.test(name) || args.length < 4) return void points.push(name === "vertex" ? args : args.slice(0, 2));
    const controls = inGroups(args, 2);
    if (!points.length) points.push(controls[0]);
    points.push(...alongBezier([points.at(-1), ...controls]));
  }

  function endBrush(close) {
    const { points, curvature } = brushShape;
    brushShape = null;
    drawBrushShape(points, curvature, close);
  }

  const brushVertex = (name) => (...args) => {
    if (typeof args[0] === "object" && args[0]) {
      channel.repair("points given as objects");
      args = Array.isArray(args[0]) ? args[0] : [args[0].x, args[0].y];
    }
    if (!brushShape && p5Points !== null) {
      channel.repair(`brush.${name} in one of p5's shapes`);
      return window[name](...(name === "vertex" ? args.slice(0, 2) : args));
    }
    if (!brushShape) channel.repair("brush.beginShape() was missing");
    if (name !== "vertex") channel.repair(`p5's shape on the brush: brush.${name}`);
    brushShape ??= { points: [] };
    return addToBrush(name, args);
  };
  const vertexNames = ["vertex", "curveVertex", "splineVertex", "bezierVertex", "quadraticVertex"];

  return {
    brushMethods: {
      ...Object.fromEntries(vertexNames.map((name) => [name, brushVertex(name)])),
      beginShape: (curvature) => void (brushShape = { points: [], curvature }),
      endShape(close) {
        if (brushShape) return endBrush(close);
        channel.repair("brush.endShape() without brush.beginShape()");
        return p5Points === null ? undefined : window.endShape(close ? CLOSE : undefined);
      },
    },

    /** Call from setup(), when p5 has made its globals. */
    install() {
      for (const name of ["beginShape", "beginContour"]) wrapGlobal(name, (begin, ...args) => ((p5Points = 0), begin(...args)));
      wrapGlobal("endShape", (end, ...args) => {
        if (brushShape && p5Points === null) return channel.repair("called without brush.: endShape"), endBrush(args[0]);
        p5Points = null;
        return end(...args);
      });
      for (const name of vertexNames) {
        wrapGlobal(name, (add, ...args) => {
          if (brushShape && p5Points === null) return channel.repair(`called without brush.: ${name}`), addToBrush(name, args);
          if (p5Points === 0 && /bezier|quadratic/.test(name) && args.length >= 4) {
            channel.repair(`${name}() with no vertex() before it`);
            window.vertex(args[0], args[1]);
          }
          if (p5Points !== null) p5Points++;
          return add(...args);
        });
      }
    },
  };
}
