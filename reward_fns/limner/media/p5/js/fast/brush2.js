// p5.brush 2's masks, washes and compositing, handed to wasm/brush2/. The library still holds all the settings.

const LAYER_BATCHES = [[0, 0], [1, 8], [9, 16], [17, 19]];
const MOST_CORNERS = 4048; // that the library lets an outline grow to

/** The context to which the library sends a stroke's points. It takes the set-up calls, and draws only the points. */
function strokeContext(drawPoints, unsupported) {
  let points;
  const calls = {
    bufferData: (_, data) => (points = data),
    bufferSubData: (_target, _offset, data) => (points = data),
    drawArrays: (_mode, _first, count) => drawPoints(points, count),
    drawArraysInstanced: () => unsupported("custom brush tips"),
  };
  const ignore = () => false;
  return new Proxy(calls, { get: (_, name) => calls[name] ?? ignore });
}

/** `newMask(canvas, depth)` is from masks.js, and `surfaceOf(canvas)` from webgl.js. */
function speedUpBrush2(internals, memory, newMask, surfaceOf, unsupported) {
  const { wasm } = memory;
  const { mixer, state, normal } = internals;
  const layOut = outlineRoom(memory);
  const pointRoom = memory.scratch();
  memory.floats.set(internals.cosines, wasm.ANGLES_2.value / 4);
  memory.floats.set(internals.sines, wasm.ANGLES_2.value / 4 + internals.cosines.length);

  // Both masks are alpha bitmaps. The library's framebuffers and shader are never made.
  const size = { width: 1, height: 1 };
  const washMask = newMask(size, 1);
  const strokeBitmap = memory.bitmap(1);
  const washes = { bitmap: washMask.bitmap };
  const strokes = { bitmap: () => strokeBitmap.fit(size.width, size.height) };
  function clearMask(mask) {
    wasm.clearMask(mask.bitmap().address);
    Object.assign(mask, { isDrawn: false, dirtyRect: null });
  }
  Object.assign(internals.strokeMask, { clearMask, ensureResources: () => strokes });
  Object.assign(internals.fillMask, {
    clearMask,
    ensureResources(_renderer, width, height, density) {
      Object.assign(size, { width: Math.max(1, Math.round(width * density)), height: Math.max(1, Math.round(height * density)) });
      washMask.resized();
      return { mask: washes, ctx: washMask.context };
    },
  });
  internals.compositor.ensureBlendShaderProgram = (renderer) => (renderer.loaded = true);
  internals.compositor.ensureBlendSourceFramebuffer = () => null;

  mixer.strokeContext = strokeContext((points, count) => {
    const at = pointRoom(4 * points.length);
    memory.floats.set(points, at / 4);
    wasm.stampPoints2(strokes.bitmap().address, at, count, internals.target().density);
  }, unsupported);

  mixer.applyShader = (mask, isStroke) => {
    if (!mask?.isDrawn) return;
    const renderer = internals.target().renderer._renderer;
    const box = mixer.getCompositeRect(mask, isStroke);
    if (box) {
      renderer._applyColorBlend([0, 0, 0, 0], true);
      const surface = surfaceOf(renderer.canvas);
      const { width, height } = surface.select();
      if (width !== size.width || height !== size.height) unsupported("resizing the canvas after painting");
      const { address } = mask.bitmap();
      memory.prepareMixing();
      if (renderer.states.curBlendMode !== p5.prototype.BLEND) wasm.repaintBare2(address, box.minX, box.minY, box.maxX, box.maxY);
      wasm.mixMask2(address, isStroke, ...mixer.cachedColor.slice(0, 3));
    }
    clearMask(mask);
  };

  const uniform = (low, high) => low + internals.generator()() * (high - low);

  internals.replaceWash(class {
    constructor(points, bleeds, centre) {
      const reach = (axis) => points.reduce((most, point) => Math.max(most, Math.abs(centre[axis] - point[axis])), 0);
      const [reachX, reachY] = [reach("x"), reach("y")];
      const place = [centre.x + uniform(-0.6, 0.6) * reachX, centre.y + uniform(-0.6, 0.6) * reachY, reachX, reachY];
      Object.assign(this, { points, bleeds, place });
    }

    fill(colour, opacity, texture) {
      if (!this.points.length) throw new TypeError("the shape has no corners");
      if (Number.isNaN(state.fill.bleed_strength)) unsupported("a bleed that is not a number");
      if (mixer.isBrush !== false) mixer.justChanged = true;
      mixer.isBrush = false;
      mixer.blend(colour);
      const darkerShare = uniform(0.15, 0.7);
      if (!internals.pools[0].length) internals.fillPools();
      const { bleed_strength: strength, border_strength: border, direction, scatter } = state.fill;
      memory.write(wasm.POOLS.value, internals.pools.flat());
      memory.write(wasm.WASH_2.value, [...this.place, strength, direction === "out" ? -90 : 90, opacity, texture, border, !!scatter, darkerShare]);
      memory.write(wasm.GENERATOR_2.value, [internals.generator().save(), normal.saved, normal.value]);

      const { width, height, density } = internals.target();
      const { a, b, c, d, x, y } = internals.matrix();
      washMask.context.save();
      washMask.context.setTransform(...[a, b, c, d, x + width / 2, y + height / 2].map((value) => value * density));
      washMask.useTransform();
      washMask.context.restore();
      wasm.beginWash2(...layOut(this.points, this.bleeds, 10, Math.max(this.points.length, MOST_CORNERS) + 2 * wasm.MAX_BRIDGE.value));
      for (const batch of LAYER_BATCHES) {
        wasm.paintLayers2(...batch);
        const [minX, minY, maxX, maxY] = washMask.bitmap().bounds();
        if (minX < maxX) mixer.markDirtyRect(washes, { minX, minY, maxX, maxY });
        mixer.blend(colour, true);
      }
      washMask.forgetInk();

      const [counter, saved, value] = memory.read(wasm.GENERATOR_2.value, 3);
      internals.generator().restore(counter);
      Object.assign(normal, { saved: !!saved, value });
    }
  });
}
