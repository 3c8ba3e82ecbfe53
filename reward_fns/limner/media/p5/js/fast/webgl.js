// A stand-in for a WebGL context. It keeps the state that p5 sets for flat drawing; shapes.js does the drawing.

/** Returns a function from a canvas and its attributes to {gl, ...}. Any call not handled here is `unsupported`. */
function softWebgl(memory, unsupported) {
  const { wasm } = memory;
  const GL = {};
  for (const name of Object.getOwnPropertyNames(WebGL2RenderingContext.prototype)) {
    const { value } = Object.getOwnPropertyDescriptor(WebGL2RenderingContext.prototype, name);
    const refuse = () => unsupported(/framebuffer|texture/i.test(name) ? "framebuffers and filters" : `WebGL's ${name}()`);
    // Read-only, and hidden from the loop in which p5 saves and restores a context's members on each resize.
    if (value !== undefined && name !== "constructor") Object.defineProperty(GL, name, { value: typeof value === "number" ? value : refuse });
  }

  /** For one channel, the coefficients a to e of BLEND in wasm/surface.ts. */
  function coefficients(equation, source, old) {
    const ofSource = { [GL.ZERO]: [0, 0], [GL.ONE]: [1, 0], [GL.DST_COLOR]: [0, 1], [GL.ONE_MINUS_DST_COLOR]: [1, -1] }[source];
    const ofOld = { [GL.ZERO]: [0, 0, 0], [GL.ONE]: [1, 0, 0], [GL.ONE_MINUS_SRC_COLOR]: [1, -1, 0], [GL.ONE_MINUS_SRC_ALPHA]: [1, 0, -1] }[old];
    if (!ofSource || !ofOld || equation === GL.FUNC_SUBTRACT) unsupported("this blend function");
    const sign = equation === GL.FUNC_REVERSE_SUBTRACT ? -1 : 1;
    return [sign * ofSource[0], sign * ofSource[1], ofOld[0], ofOld[1], ofOld[2]];
  }

  let blendOwner = null;

  return (canvas, attributes = {}) => {
    if (attributes.alpha === false || attributes.premultipliedAlpha === false || attributes.stencil === false) {
      unsupported("these setAttributes()");
    }
    const samples = memory.bitmap(16);
    const stencil = memory.bitmap(16);
    const resolved = memory.bitmap(4);
    const fitted = (bitmap) => bitmap.fit(canvas.width, canvas.height);
    const on = { __proto__: null };
    let viewport = [0, 0, canvas.width, canvas.height];
    let equations = [GL.FUNC_ADD, GL.FUNC_ADD];
    let factors = [GL.ONE, GL.ZERO, GL.ONE, GL.ZERO];
    let clearColour = 0;
    let clearStencil = 0;
    let stencilTest = GL.ALWAYS;
    let stencilUsed = false;
    let stale = true; // whether `resolved` is behind `samples`
    const ignore = () => {};
    const only = (expected, what) => (value) => value === expected || unsupported(what);
    function toggle(feature, value) {
      if (feature === GL.BLEND) blendOwner = null;
      else if (value && feature !== GL.DEPTH_TEST && feature !== GL.STENCIL_TEST) unsupported("this WebGL feature");
      on[feature] = value;
    }

    const gl = {
      __proto__: GL,
      canvas,
      get drawingBufferWidth() { return canvas.width; },
      get drawingBufferHeight() { return canvas.height; },
      isContextLost: () => false,
      getParameter(name) {
        if (name === GL.VIEWPORT) return viewport;
        if (name === GL.MAX_TEXTURE_SIZE) return 8192;
        return name === GL.FRAMEBUFFER_BINDING ? null : unsupported("WebGL's getParameter()");
      },
      viewport: (...box) => (viewport = box),
      enable: (feature) => toggle(feature, true),
      disable: (feature) => toggle(feature, false),
      blendEquation: (equation) => gl.blendEquationSeparate(equation, equation),
      blendEquationSeparate: (...both) => ((equations = both), (blendOwner = null)),
      blendFunc: (source, old) => gl.blendFuncSeparate(source, old, source, old),
      blendFuncSeparate: (...all) => ((factors = all), (blendOwner = null)),
      // Everything lies in one plane, so the depth test always passes and later paint covers earlier.
      depthFunc: only(GL.LEQUAL, "depth tests"),
      clearDepth: only(1, "depth tests"),
      bindFramebuffer: (_, framebuffer) => framebuffer && unsupported("framebuffers"),
      clearStencil: (value) => (clearStencil = value),
      stencilFunc: (test) => (stencilTest = test),
      clearColor(...colour) {
        clearColour = 0;
        for (let i = 0; i < 4; i++) clearColour |= Math.round(255 * Math.min(Math.max(colour[i], 0), 1)) << (8 * i);
      },
      clear(what) {
        stale = true;
        // Fresh memory is clear already, and p5.brush has a canvas that it only ever clears.
        if (what & GL.COLOR_BUFFER_BIT && (clearColour || samples.pixels)) wasm.clearSurface(fitted(samples).address, clearColour);
        if (what & GL.STENCIL_BUFFER_BIT && stencilUsed) wasm.clearSurface(fitted(stencil).address, clearStencil ? -1 : 0);
      },
      readPixels(left, bottom, width, height, _format, _type, out) {
        const { pixels } = context.resolve();
        for (let row = 0; row < height; row++) {
          const y = resolved.height - 1 - Math.trunc(bottom) - row;
          const [from, to] = [Math.max(Math.trunc(left), 0), Math.min(Math.trunc(left) + width, resolved.width)];
          if (y < 0 || y >= resolved.height || from >= to) continue;
          const start = pixels + 4 * y * resolved.width;
          out.set(memory.bytes.slice(start + 4 * from, start + 4 * to), 4 * (row * width + from - Math.trunc(left)));
        }
      },
      createBuffer: () => ({}),
      deleteBuffer: ignore,
      bindBuffer: ignore,
      bufferData: ignore,
      depthMask: ignore,
      pixelStorei: ignore,
      stencilOp: ignore,
    };

    const context = {
      gl,
      /** A transparent colour leaves the canvas as it is, so blank parts of a mask can be passed over. */
      skipsBlanks: true,

      /** Makes this the canvas that is drawn on. Returns its samples. */
      select() {
        const { width, height, address } = fitted(samples);
        if (viewport[0] || viewport[1] || viewport[2] !== width || viewport[3] !== height) unsupported("viewports");
        const clip = !on[GL.STENCIL_TEST] ? 0 : stencilTest === GL.ALWAYS ? 1 : stencilTest === GL.NOTEQUAL ? 2 : 3;
        stencilUsed ||= clip > 0;
        wasm.useSurface(address, attributes.antialias !== false, clip, clip && fitted(stencil).address);
        stale = true;
        if (blendOwner === context) return samples;
        blendOwner = context;
        const blending = on[GL.BLEND];
        const colour = blending ? coefficients(equations[0], factors[0], factors[1]) : [1, 0, 0, 0, 0];
        const alpha = blending ? coefficients(equations[1], factors[2], factors[3]) : colour;
        for (let i = 0; i < 20; i++) memory.floats[wasm.BLEND.value / 4 + i] = (i % 4 === 3 ? alpha : colour)[i >> 2];
        const kind = !blending ? 0 : equations[0] === GL.MIN ? 1 : equations[0] === GL.MAX ? 2 : 0;
        wasm.useBlend(kind, !kind && colour[0] === 1 && !colour[1] && !colour[3] && colour[2] + colour[4] === 0);
        context.skipsBlanks = kind !== 1 && colour[2] === 1 && clip !== 1;
        return samples;
      },

      /** The picture as premultiplied RGBA. */
      resolve() {
        if (stale || samples.width !== canvas.width || samples.height !== canvas.height) {
          wasm.resolve(fitted(samples).address, fitted(resolved).address);
        }
        stale = false;
        resolved.markAll();
        return resolved;
      },

      rgb() {
        const size = 3 * canvas.width * canvas.height;
        const at = memory.allocate(size);
        wasm.resolveRgb(fitted(samples).address, at);
        return memory.bytes.slice(at, at + size);
      },
    };
    return context;
  };
}
