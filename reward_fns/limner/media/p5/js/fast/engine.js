// The fast engine: gives p5 and p5.brush stand-ins for their canvases, and gives up on anything it cannot reproduce.

function installFastEngine(job, internals, channel) {
  const v1 = job.libraries === "v1";
  const unsupported = (feature) => channel.abort({ unsupported: feature });
  const memory = openMemory(job.fast, job.libraries);
  const newWebgl = softWebgl(memory, unsupported);
  const newMask = softMasks(memory, unsupported);
  const uploaded = memory.bitmap(4);
  const standIns = new WeakMap();
  const [standInFor, register] = [standIns.get.bind(standIns), standIns.set.bind(standIns)];
  const realContext = uncurry(HTMLCanvasElement.prototype.getContext);
  let maskDepths = null; // set while p5.brush 1 makes its masks

  wrap(HTMLCanvasElement.prototype, "getContext", function (getContext, kind, attributes) {
    if (!standInFor(this)) {
      if (kind === "webgl2") register(this, newWebgl(this, attributes));
      else if (kind !== "2d") unsupported(`a ${shorten(kind)} context`);
      else if (maskDepths) register(this, newMask(this, maskDepths.shift()));
      else return getContext(kind, attributes);
    }
    const { gl, context } = standInFor(this);
    return (kind === "2d" ? context : gl) ?? null;
  });

  // get(), copy() and drawing one canvas on a 2D one read the real canvas, so it is brought up to date first.
  for (const name of ["drawImage", "createPattern"]) {
    wrap(CanvasRenderingContext2D.prototype, name, (draw, source, ...args) => {
      const standIn = standInFor(source);
      if (standIn && source.width && source.height) {
        const { pixels, width, height } = standIn.resolve?.() ?? unsupported("copying a brush's mask");
        const image = new ImageData(width, height);
        const [{ bytes }, { data }] = [memory, image];
        for (let i = 0; i < data.length; i++) data[i] = i % 4 === 3 ? bytes[pixels + i] : (bytes[pixels + i] * 255) / bytes[pixels + (i | 3)];
        realContext(source, "2d").putImageData(image, 0, 0);
      }
      return draw(source, ...args);
    });
  }

  /** The pixels of a p5.Graphics or p5.Image as a bitmap. */
  function texture(image) {
    const canvas = image.canvas ?? image.elt;
    const standIn = standInFor(canvas);
    if (standIn) return standIn.bitmap ? standIn.bitmap() : standIn.resolve();
    if (!(canvas instanceof HTMLCanvasElement && canvas.width && canvas.height)) unsupported("this kind of texture");
    const { data } = realContext(canvas, "2d").getImageData(0, 0, canvas.width, canvas.height);
    const { pixels } = uploaded.fit(canvas.width, canvas.height);
    const { bytes } = memory;
    for (let i = 0; i < data.length; i++) bytes[pixels + i] = i % 4 === 3 ? data[i] : (data[i] * data[i | 3]) / 255 + 0.5;
    uploaded.markAll();
    return uploaded;
  }
  drawShapesInSoftware(memory, { webgl: standInFor, texture }, job.libraries, unsupported);

  p5.Shader.prototype.init = () => unsupported("custom shaders");

  function installBrush1() {
    // Its shader is never compiled: it only carries its uniforms to shapes.js.
    wrap(p5.prototype, "createShader", (createShader, ...args) => {
      const shader = createShader(...args);
      if (!maskDepths) return shader;
      const pigment = {};
      return Object.assign(shader, { pigment, init: () => shader, setUniform: (name, value) => (pigment[name] = value) });
    });
    wrap(p5.prototype, "createGraphics", (createGraphics, ...args) => {
      const graphics = createGraphics(...args);
      standInFor(graphics.canvas)?.attach?.(graphics);
      return graphics;
    });
    wrap(brush, "load", (load, target) => {
      maskDepths = [1, 4]; // It makes the wash mask, a WEBGL one for image tips, and the pencil mask.
      try {
        load(target);
      } finally {
        maskDepths = null;
      }
    });
    const maskOf = (graphics) => (standInFor(graphics.canvas)?.attach ? standInFor(graphics.canvas) : unsupported("this use of brush.load()"));
    speedUpBrush1(internals, job.traits, memory, maskOf, unsupported);
  }
  if (v1) installBrush1();
  else speedUpBrush2(internals, memory, newMask, standInFor, unsupported);

  return {
    /** The picture of a WEBGL canvas, or undefined for a real 2D one. */
    rgb: (canvas) => standInFor(canvas)?.rgb?.(),
  };
}
