// Repairs to the global functions that a sketch calls. Only the names that it calls are touched.

const FARTHEST = 1e7; // pixels. Beyond it, single precision cannot tell neighbouring pixels apart.
const TAKES_COLOUR = /^(fill|stroke|background|color|tint|lerpColor|red|green|blue|alpha)$/;
const SETS_COLOUR = /^(fill|stroke|background|tint)$/;
const TAKES_POSITIONS = /^(ellipse|circle|rect|square|arc|line|point|triangle|quad|bezier|curve|spline|\w*[vV]ertex)$/;
const DRAWS = /^(ellipse|circle|rect|square|arc|line|point|triangle|quad|bezier|curve|spline|endShape|image|box|sphere|plane|cylinder|cone|torus|ellipsoid|filter)$/;
// Processing's names, and p5's.
const PROCESSING = { pushMatrix: "push", popMatrix: "pop", pushStyle: "push", popStyle: "pop", size: "createCanvas", println: "print" };

/** p5 defines its globals with accessors, which a plain assignment would go through. */
const setGlobal = (name, value) => Object.defineProperty(window, name, { value, writable: true });

/** Replaces a global function with `wrapper(original, ...args)`. */
function wrapGlobal(name, wrapper) {
  const original = window[name];
  setGlobal(name, (...args) => wrapper(original, ...args));
}

/** Defines the names that Processing or a misspelling gives to p5's functions. */
function repairNames(job, channel) {
  const spelling = (name) => name.toLowerCase().replace("colour", "color").replaceAll("_", "");
  let bySpelling;
  function intended(name) {
    if (Object.hasOwn(PROCESSING, name)) return PROCESSING[name];
    if (name in window || !job.traits.freeCalls.includes(name)) return undefined;
    bySpelling ??= new Map(Object.keys(p5.prototype).filter((key) => key[0] !== "_").map((key) => [spelling(key), key]));
    return bySpelling.get(spelling(name));
  }
  for (const name of job.traits.calls) {
    const real = intended(name);
    if (!real || typeof window[real] !== "function") continue;
    setGlobal(name, (...args) => {
      channel.repair(`not p5's name: ${name} is ${real}`);
      return window[real](...args);
    });
  }
  window.P3D = window.OPENGL = window.WEBGL;
  window.PVector = p5.Vector;
  window.require = (name) => {
    channel.repair("module syntax");
    return /brush/i.test(name) ? window.brush : window.p5;
  };
}

/** Checks colours and positions, and tells the guard of an error inside p5, so that only that statement is lost. */
function checkCalls(job, guard, spend, channel) {
  for (const name of job.traits.p5Calls) {
    if (typeof window[name] !== "function") continue;
    const [colours, positions, draws] = [TAKES_COLOUR.test(name), TAKES_POSITIONS.test(name), DRAWS.test(name)];
    const setsColour = SETS_COLOUR.test(name);
    // p5 2 gives a curve a corner every few pixels, also outside the canvas.
    const farthest = job.libraries === "v2" && /bezier|curve|spline|quadratic/.test(name) ? MAX_EXTENT : FARTHEST;
    const isFar = (value) => typeof value === "number" && Math.abs(value) > farthest;
    wrapGlobal(name, (call, ...args) => {
      if (colours && args.length) args[0] = guard.colour(args[0]);
      if (setsColour && args.length && args[0] == null) return channel.repair("a colour is missing");
      if (name === "lerpColor") args[1] = guard.colour(args[1]);
      if (positions && args.some(isFar)) return channel.repair(`too far or too large to draw: ${name}`);
      if (draws && job.rehearsal) return spend("shapes", name === "filter" ? 1000 : 1);
      try {
        return call(...args);
      } catch (error) {
        throw guard.blame(error, name);
      }
    });
  }
}

/** p5 cannot use a WEBGL canvas as its own source. These read and write it from the top left corner, as in 2D. */
function repairCopying(job, channel) {
  for (const name of ["copy", "blend"].filter((each) => job.traits.calls.includes(each))) {
    wrapGlobal(name, (call, ...args) => {
      const sketch = p5.instance;
      const fromItself = [sketch, sketch._renderer, window].includes(args[0]);
      if (!sketch._renderer.isP3D || !(fromItself || typeof args[0] === "number")) return call(...args);
      channel.repair(`${name}() on a WEBGL canvas`);
      const [x, y, width, height, toX, toY, toWidth, toHeight, mode = sketch.BLEND] = args.slice(fromItself ? 1 : 0);
      const part = sketch.get(x, y, width, height);
      sketch.push();
      sketch.resetMatrix();
      sketch.imageMode(sketch.CORNER);
      sketch.blendMode(mode);
      sketch.image(part, toX - sketch.width / 2, toY - sketch.height / 2, toWidth, toHeight);
      sketch.pop();
    });
  }
}
