// Repairs to the main canvas: a missing one, a 2D one where WEBGL was asked for, and one with too many pixels.

// Calls whose first arguments are a position.
const PLACED = ["ellipse", "circle", "rect", "square", "arc", "line", "triangle", "quad", "vertex", "curveVertex", "bezier"];
const PLACED_BRUSH = /^(circle|rect|arc|line|flowLine|vertex|spline|polygon)$/;

/**
 * A 2D canvas stays 2D unless p5.brush paints on it; then it becomes WEBGL with the origin kept in the corner.
 * Some sketches forget WEBGL but still draw around the origin. Most of their shapes then lie outside the canvas,
 * and the page runs them again with `job.centred`, as true WEBGL.
 */
function repairCanvas(job, channel) {
  let flat = false;
  let marks = 0;
  let outside = 0;

  function origin() {
    const { _renderer: renderer, width, height } = p5.instance;
    if (!renderer.isP3D) {
      const { e, f } = renderer.drawingContext.getTransform();
      return [e, f];
    }
    const { mat4 } = renderer.uModelMatrix ?? renderer.states.uModelMatrix;
    return [mat4[12] + width / 2, mat4[13] + height / 2];
  }

  function count(args) {
    const [x, y] = [args[0]?.[0] ?? [], args].flatMap((point) => (point.x === undefined ? point : [point.x, point.y]));
    const [left, top] = origin();
    const wholeCanvas = x === 0 && y === 0 && args[2] >= p5.instance.width;
    const [across, down] = [x + left, y + top];
    marks++;
    if (across < 0 || down < 0 || (across === 0 && down === 0 && !wholeCanvas)) outside++;
  }

  function usableDensity(density, side) {
    if (side > MAX_SIDE || (density > 0 && density * side <= MAX_SIDE)) return density;
    channel.repair(`pixelDensity(${shorten(density)}) became 1`);
    return 1;
  }
  for (const owner of [p5.prototype, p5.Graphics.prototype].filter((each) => Object.hasOwn(each, "pixelDensity"))) {
    wrap(owner, "pixelDensity", function (set, density) {
      return typeof density === "number" ? set(usableDensity(density, Math.max(this.width, this.height))) : set();
    });
  }

  const mainCanvas = {
    /** The sketch has made its canvas. */
    ready: false,
    watch: (name, args) => flat && PLACED_BRUSH.test(name) && count(args),
    looksCentred: () => outside > 0.45 * marks,
    /** p5 resets the transform before each frame. */
    placeOrigin() {
      const { instance } = p5;
      if (flat && instance._renderer.isP3D) instance.translate(-instance.width / 2, -instance.height / 2);
    },
    /** Call from setup(), when p5 has made its globals and its default canvas. */
    install() {
      const { instance } = p5;
      const counting = {};
      for (const name of PLACED) {
        const draw = window[name];
        counting[name] = (...args) => (flat && count(args), draw(...args));
      }
      setGlobal("createCanvas", (width, height, mode) => {
        const webgl = mode === instance.WEBGL || mode === instance.WEBGL2;
        flat = !webgl && !job.centred;
        if (!webgl) channel.repair("2D canvas");
        if (flat) for (const name of PLACED) setGlobal(name, counting[name]);
        const density = instance.pixelDensity();
        if (usableDensity(density, Math.max(width, height) || 0) !== density) instance.pixelDensity(1);
        const renderer = instance.createCanvas(width, height, flat && !job.traits.paints ? instance.P2D : instance.WEBGL);
        mainCanvas.ready = true;
        mainCanvas.placeOrigin();
        return renderer;
      });
      if (job.traits.makesCanvas) {
        // For `const cx = width / 2` above setup().
        for (const side of ["width", "height"]) instance._setProperty?.(side, 512);
      } else {
        channel.repair("createCanvas() was missing");
        window.createCanvas(512, 512);
      }
    },
  };
  return mainCanvas;
}
