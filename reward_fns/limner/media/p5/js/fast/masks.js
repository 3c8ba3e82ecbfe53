// A stand-in for the 2D canvases on which p5.brush gathers its marks, painting through wasm/mask.ts.

/** Returns a function from a canvas and its bytes to a pixel (1 for washes, 4 for pencil) to {context, ...}. */
function softMasks(memory, unsupported) {
  const { wasm } = memory;
  const pointRoom = memory.scratch();
  const cellRoom = memory.scratch();
  const unsupportedCalls = {};
  for (const name of Object.getOwnPropertyNames(CanvasRenderingContext2D.prototype)) {
    const refuse = () => unsupported(`a brush tip that uses ${name}`);
    const { value } = Object.getOwnPropertyDescriptor(CanvasRenderingContext2D.prototype, name);
    if (name !== "constructor") Object.defineProperty(unsupportedCalls, name, value ? { value: refuse } : { set: refuse });
  }
  let rasteriserSize = "";
  let stateInUse = null; // the state whose fill wasm holds

  /** The libraries write `rgba(r,g,b,a)`, `rgb(r g b / a)` or `#rrggbb`. Like a canvas, we keep the old one if it is invalid. */
  function parse(style, old) {
    const rgba = /^rgba\(([^,]+),([^,]+),([^,]+),([^,]+)\)$/.exec(style) ?? /^rgb\((\d+) (\d+) (\d+) \/ (.+)\)$/.exec(style);
    const hex = /^#([\da-f]{2})([\da-f]{2})([\da-f]{2})$/i.exec(style);
    if (!rgba && !hex) unsupported("this colour in a brush tip");
    const channel = (i) => (rgba ? +rgba[i] : +`0x${hex[i]}`);
    const alpha = rgba ? +rgba[4] : 1;
    if (!(Math.abs(channel(1) + channel(2) + channel(3) + alpha) < Infinity)) return old;
    const level = Math.round(Math.fround(Math.min(Math.max(alpha, 0), 1)) * 255);
    const part = (i) => Math.round((channel(i) * level) / 255);
    return { style, red: channel(1), rgba: part(1) | (part(2) << 8) | (part(3) << 16) | (level << 24) };
  }

  return (canvas, depth) => {
    const bitmap = memory.bitmap(depth);
    const black = parse("#000000");
    let state = { a: 1, b: 0, c: 0, d: 1, e: 0, f: 0, fill: black, stroke: black, width: 1, erasing: false };
    const saved = [];
    let paths = [];
    let size = { width: canvas.width, height: canvas.height };
    const change = (name, value) => ((state[name] = value), (stateInUse = null));

    /** The bitmap's address, with the rasteriser set to its size. */
    function select() {
      const { width, height, address } = bitmap.fit(size.width, size.height);
      if (rasteriserSize !== (rasteriserSize = `${width}x${height}`)) wasm.useCoverage(cellRoom(4 * (width + 32) * height), width, height);
      return address;
    }

    function useInk(colour) {
      const address = select();
      // The shader looks only at a wash's alpha, wherever there is any red. Other colours need the real thing.
      if (depth === 1 ? !state.erasing && colour.red !== 255 : state.erasing) unsupported("this colour in a brush tip");
      wasm.useInk(address, colour.rgba, state.erasing);
      stateInUse = colour === state.fill ? state : null;
      return colour.rgba;
    }

    /** Puts points that are in pixels where wasm can read them. */
    function upload(points, length) {
      const at = pointRoom(4 * length);
      const { floats } = memory;
      for (let i = 0; i < length; i++) floats[at / 4 + i] = points[i];
      return at;
    }

    function transform(a, b, c, d, e, f) {
      if (!(Math.abs(a + b + c + d + e + f) < Infinity)) return;
      const m = state;
      [m.a, m.b, m.c, m.d, m.e, m.f] = [
        m.a * a + m.c * b, m.b * a + m.d * b, m.a * c + m.c * d, m.b * c + m.d * d, m.a * e + m.c * f + m.e, m.b * e + m.d * f + m.f,
      ];
    }

    /** Appends a point in pixels, unless a canvas would ignore it or it repeats the last. */
    function place(points, length, x, y) {
      const across = Math.fround(state.a * x + state.c * y + state.e);
      const down = Math.fround(state.b * x + state.d * y + state.f);
      if (!(Math.abs(across + down) < Infinity) || (length && across === points[length - 2] && down === points[length - 1])) return length;
      points[length] = across;
      points[length + 1] = down;
      return length + 2;
    }

    function lineTo(x, y) {
      if (!paths.length) paths[0] = [];
      const points = paths[paths.length - 1];
      place(points, points.length, x, y);
      points.x = x;
      points.y = y;
    }

    const isRound = () => Math.abs(state.a - state.d) + Math.abs(state.b + state.c) < 1e-9;

    function circle(x, y, radius) {
      const m = state;
      if (stateInUse !== m) useInk(m.fill);
      wasm.stampCircle(m.a * x + m.c * y + m.e, m.b * x + m.d * y + m.f, radius * Math.sqrt(m.a * m.a + m.b * m.b));
    }

    function curve(steps, pointAt) {
      for (let i = 1; i <= steps; i++) lineTo(...pointAt(i / steps));
    }

    let disc = null; // set while the path is one whole circle
    const context = {
      __proto__: unsupportedCalls,
      canvas,
      get fillStyle() { return state.fill.style; },
      set fillStyle(style) { change("fill", parse(style, state.fill)); },
      get strokeStyle() { return state.stroke.style; },
      set strokeStyle(style) { change("stroke", parse(style, state.stroke)); },
      get lineWidth() { return state.width; },
      set lineWidth(width) { if (width > 0 && width < Infinity) state.width = width; },
      get globalCompositeOperation() { return state.erasing ? "destination-out" : "source-over"; },
      set globalCompositeOperation(mode) {
        if (mode !== "source-over" && mode !== "destination-out") unsupported("blend modes in a brush tip");
        change("erasing", mode === "destination-out");
      },
      lineCap: "round",
      font: "",
      imageSmoothingEnabled: false,
      save: () => void (saved[saved.length] = { ...state }),
      restore: () => void (state = saved.pop() ?? state),
      transform,
      translate: (x, y) => transform(1, 0, 0, 1, x, y),
      scale: (x, y) => transform(x, 0, 0, y, 0, 0),
      rotate: (angle) => transform(Math.cos(angle), Math.sin(angle), -Math.sin(angle), Math.cos(angle), 0, 0),
      getTransform: () => state,
      setTransform(a, b, c, d, e, f) {
        [state.a, state.b, state.c, state.d, state.e, state.f] = [a, b, c, d, e, f];
      },
      clearRect(x, y, width, height) {
        if (x || y || state.e || state.f || state.b || width * state.a < size.width || height * state.d < size.height) {
          unsupported("clearing part of a mask");
        }
        if (bitmap.pixels) wasm.clearMask(bitmap.address);
      },
      beginPath: () => void ((paths = []), (disc = null)),
      closePath() {},
      moveTo: (x, y) => ((paths[paths.length] = []), lineTo(x, y)),
      lineTo,
      rect(x, y, width, height) {
        context.moveTo(x, y);
        lineTo(x + width, y);
        lineTo(x + width, y + height);
        lineTo(x, y + height);
      },
      ellipse(x, y, radiusX, radiusY, _rotation, start, stop) {
        const whole = stop - start >= 2 * Math.PI;
        if (whole && radiusX === radiusY && isRound() && !paths.length) return void (disc = [x, y, radiusX]);
        const sweep = whole ? 2 * Math.PI : (stop - start + 2 * Math.PI) % (2 * Math.PI);
        const pointAt = (t) => [x + radiusX * Math.cos(start + t * sweep), y + radiusY * Math.sin(start + t * sweep)];
        lineTo(...pointAt(0));
        curve(32, pointAt);
      },
      bezierCurveTo(x1, y1, x2, y2, x3, y3) {
        const { x = x1, y = y1 } = paths[paths.length - 1] ?? {};
        const at = (t, p, q, r, s) => (1 - t) ** 3 * p + 3 * (1 - t) * t * ((1 - t) * q + t * r) + t ** 3 * s;
        curve(16, (t) => [at(t, x, x1, x2, x3), at(t, y, y1, y2, y3)]);
      },
      fill() {
        if (disc) return circle(disc[0], disc[1], disc[2]);
        useInk(state.fill);
        for (const points of paths) if (points.length) wasm.addPolygon(upload(points, points.length), points.length / 2);
        wasm.fillCoverage();
      },
    };

    function resized() {
      size = { width: canvas.width, height: canvas.height };
      stateInUse = null;
    }

    /** Ties the mask to the p5.Graphics that owns it. A stroke's circles then bypass p5's general-purpose 2D code. */
    function attach(graphics) {
      const renderer = graphics._renderer;
      const slowCircle = graphics.circle;
      resized();
      wrap(renderer, "resize", (resize, ...args) => {
        context.setTransform(1, 0, 0, 1, 0, 0); // as a resized canvas does
        resize(...args);
        resized();
      });
      graphics.circle = (x, y, diameter) => {
        if (renderer._doStroke || !renderer._doFill || renderer._ellipseMode !== "center" || !isRound()) return slowCircle(x, y, diameter);
        return circle(x, y, Math.abs(diameter) / 2);
      };
    }

    return {
      context,
      attach,
      resized,
      bitmap: () => bitmap.fit(size.width, size.height),
      // For WebAssembly that paints on the mask by itself.
      useInk: (which) => useInk(state[which]),
      useTransform: () => wasm.useTransform(select(), state.a, state.b, state.c, state.d, state.e, state.f),
      forgetInk: () => void (stateInUse = null),
    };
  };
}
