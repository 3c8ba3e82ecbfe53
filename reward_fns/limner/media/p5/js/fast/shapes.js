// p5's WEBGL renderer still makes all the geometry. Where it would call the GPU, this sends triangles to wasm/triangle.ts.

const [SOLID, GRADIENT, TEXTURED, PIGMENT] = [0, 1, 2, 3];
const [DISC, HALF_PLANE, STRIP] = [1, 2, 3];
const BATCH = 512;

/** p5 2 keeps a renderer's settings in `states`. These are the ones that we read, under their names in p5 1. */
function settingsOfP5Two({ states }) {
  return {
    __proto__: states,
    _curCamera: states.curCamera,
    _enableLighting: states.enableLighting,
    _tint: states.tint?._getRGBA([255, 255, 255, 255]) ?? [255, 255, 255, 255],
    curStrokeWeight: states.strokeWeight,
  };
}

/** `surfaces` finds what stands behind a canvas: see engine.js. */
function drawShapesInSoftware(memory, surfaces, libraries, unsupported) {
  const { wasm } = memory;
  const settingsOf = libraries === "v1" ? (renderer) => renderer : settingsOfP5Two;
  const batch = memory.allocate(BATCH * 96);
  let corners = 0;
  // From the shape's coordinates to pixels: x = ax + cy + e, y = bx + dy + f.
  let a, b, c, d, e, f;

  /** Returns the canvas's stand-in context, ready to draw with the renderer's transform. */
  function begin(renderer, settings = settingsOf(renderer)) {
    const model = settings.uModelMatrix.mat4;
    const view = settings.uViewMatrix.mat4;
    const projection = settings.uPMatrix.mat4;
    if (model[2] || model[6] || model[14] || model[3] || model[7] || Math.abs(model[15] - 1) > 0) unsupported("3D transforms");
    const home = view[0] === 1 && view[5] === 1 && !view[12] && !view[13] && view[14] === -800;
    if (!home || settings._curCamera.cameraType !== "default") unsupported("cameras");
    const context = surfaces.webgl(renderer.canvas);
    const { width, height } = context.select();
    const across = (projection[0] * width) / 1600;
    const down = (-projection[5] * height) / 1600;
    a = model[0] * across;
    b = model[1] * down;
    c = model[4] * across;
    d = model[5] * down;
    e = model[12] * across + width / 2;
    f = model[13] * down + height / 2;
    context.scale = down;
    return context;
  }

  function flush() {
    wasm.drawTriangles(batch, corners / 3);
    corners = 0;
  }

  /** Adds a corner, with `size` values from `values` at `index`. Returns where its triangle's trim goes. */
  function corner(x, y, values, index, size) {
    if (corners === 3 * BATCH) flush();
    const { floats } = memory;
    const triangle = batch / 4 + 24 * Math.floor(corners / 3);
    const at = triangle + 6 * (corners++ % 3);
    floats[at] = x;
    floats[at + 1] = y;
    for (let i = 0; i < size; i++) floats[at + 2 + i] = values[index * size + i];
    floats[triangle + 18] = 0;
    return triangle + 18;
  }

  function trim(at, kind, x, y, towardX, towardY, reach) {
    const { floats } = memory;
    floats[at] = kind;
    floats[at + 1] = x;
    floats[at + 2] = y;
    floats[at + 3] = towardX;
    floats[at + 4] = towardY;
    floats[at + 5] = reach;
  }

  /** Chooses one colour if the vertices agree. Returns how many values each corner needs. */
  function useColours(colours, length, fallback) {
    let same = true;
    for (let i = 4; i < length && same; i++) same = colours[i] === colours[i & 3];
    const first = length ? colours : fallback;
    wasm.useColour(first[0], first[1], first[2], first[3]);
    wasm.useShader(same ? SOLID : GRADIENT);
    return same ? 0 : 4;
  }

  /** Whether a quad lays a texture pixel for pixel over the whole canvas, as p5.brush's do unless it is transformed. */
  function liesFlat(vertices, uvs, texture, canvas) {
    if (texture.width !== canvas.width || texture.height !== canvas.height) return false;
    let seen = 0;
    for (let i = 0; i < vertices.length; i++) {
      const { x, y } = vertices[i];
      const [u, v] = [uvs[2 * i], uvs[2 * i + 1]];
      if (!(Math.abs(a * x + c * y + e - u * texture.width) + Math.abs(b * x + d * y + f - v * texture.height) < 0.01)) return false;
      if ((u !== 0 && u !== 1) || (v !== 0 && v !== 1)) return false;
      seen |= 1 << (u + 2 * v);
    }
    return seen === 15 && vertices.length <= 6;
  }

  /** `vertexOf(i)` is the index of the i-th of `count` corners. */
  function fill(renderer, geometry, count, vertexOf) {
    const settings = settingsOf(renderer);
    if (settings._enableLighting || settings._useNormalMaterial) unsupported("lights and materials");
    renderer._applyColorBlend(settings.curFillColor, geometry.hasFillTransparency());
    const context = begin(renderer, settings);
    const { vertices } = geometry;
    for (let i = 0; i < vertices.length; i++) if (vertices[i].z) unsupported("3D shapes");
    const pigment = settings.userFillShader?.pigment;
    if ((settings.userFillShader && !pigment) || settings.userImageShader) unsupported("custom shaders");
    let values = geometry.vertexColors;
    let size = 2;
    if (pigment || settings._tex) {
      const emits = settings.curEmissiveColor[0] || settings.curEmissiveColor[1] || settings.curEmissiveColor[2];
      if (emits || settings.textureWrapX !== "clamp" || settings.textureWrapY !== "clamp") unsupported("this use of textures");
      values = geometry.uvs.flat();
      const texture = surfaces.texture(pigment ? pigment.mask : settings._tex);
      if (texture.isBlank() && context.skipsBlanks) return;
      const flat = context.skipsBlanks && liesFlat(vertices, values, texture, renderer.canvas);
      const tint = settings._tint ?? unsupported("noTint() with images");
      wasm.useTexture(texture.address, tint[0] / 255, tint[1] / 255, tint[2] / 255, tint[3] / 255);
      if (pigment) {
        const { addColor: colour, random } = pigment;
        memory.prepareMixing();
        const source = flat ? 0 : context.resolve().address;
        wasm.usePigment(source, colour[0], colour[1], colour[2], pigment.active === true, random[0], random[1], random[2]);
      }
      context.select(); // Resolving has marked the canvas as unchanged.
      if (flat) return pigment ? wasm.mixMask() : wasm.overlay();
      wasm.useShader(pigment ? PIGMENT : TEXTURED);
    } else {
      size = useColours(values, values.isDefault ? 0 : values.length, settings.curFillColor);
    }
    for (let i = 0; i < count; i++) {
      const index = vertexOf(i);
      const { x, y } = vertices[index];
      corner(a * x + c * y + e, b * x + d * y + f, values, index, size);
    }
    flush();
  }

  /** Fills the geometry's faces if it has any, and otherwise its vertices as a "list", "strip" or "fan" of triangles. */
  function fillTriangles(renderer, geometry, order) {
    const { faces, vertices: { length } } = geometry;
    if (faces.length) fill(renderer, geometry, 3 * faces.length, (i) => faces[Math.floor(i / 3)][i % 3]);
    else if (order === "list") fill(renderer, geometry, length - (length % 3), (i) => i);
    else if (order === "strip") fill(renderer, geometry, 3 * (length - 2), (i) => Math.floor(i / 3) + (i % 3));
    else fill(renderer, geometry, 3 * (length - 2), (i) => i % 3 && Math.floor(i / 3) + (i % 3));
  }

  /** p5 gives each stroke vertex as a point on the centre line, its tangents, and which way to push it out. */
  function stroke(renderer, geometry, transparent) {
    const settings = settingsOf(renderer);
    if (settings.userStrokeShader || renderer._simpleLines) unsupported("custom shaders");
    renderer._applyColorBlend(settings.curStrokeColor, transparent);
    const context = begin(renderer, settings);
    const half = (settings.curStrokeWeight / 2) * (settings._curCamera.useLinePerspective ? context.scale : 1);
    const points = geometry.lineVertices.data;
    const tangentsIn = geometry.lineTangentsIn.data;
    const tangentsOut = geometry.lineTangentsOut.data;
    const sides = geometry.lineSides.data;
    const colours = geometry.lineVertexColors.data;
    const size = useColours(colours, geometry.vertexStrokeColors.length && geometry.lineVertexColors.length, settings.curStrokeColor);
    const { curStrokeCap: cap, curStrokeJoin: join } = renderer;
    for (let i = 0, at = 0; at < geometry.lineVertices.length; i++, at += 3) {
      if (points[at + 2]) unsupported("3D shapes");
      const x = a * points[at] + c * points[at + 1] + e;
      const y = b * points[at] + d * points[at + 1] + f;
      let inX = a * tangentsIn[at] + c * tangentsIn[at + 1];
      let inY = b * tangentsIn[at] + d * tangentsIn[at + 1];
      let outX = a * tangentsOut[at] + c * tangentsOut[at + 1];
      let outY = b * tangentsOut[at] + d * tangentsOut[at + 1];
      const inLength = Math.sqrt(inX * inX + inY * inY);
      const outLength = Math.sqrt(outX * outX + outY * outY);
      (inX /= inLength), (inY /= inLength), (outX /= outLength), (outY /= outLength);
      const hasIn = tangentsIn[at] !== 0 || tangentsIn[at + 1] !== 0;
      const hasOut = tangentsOut[at] !== 0 || tangentsOut[at + 1] !== 0;
      const side = Math.sign(sides[i]) * half;
      const part = Math.abs(sides[i]);
      if (hasIn && hasOut && (tangentsIn[at] !== tangentsOut[at] || tangentsIn[at + 1] !== tangentsOut[at + 1])) {
        // A join is a wedge on the outside of the turn, out to the mitre's tip. On the inside it has no area.
        let pushX = 0;
        let pushY = 0;
        const sumX = inX + outX;
        const sumY = inY + outY;
        const sum = Math.sqrt(sumX * sumX + sumY * sumY);
        if (Math.sign(outX * inY - outY * inX) !== Math.sign(sides[i])) {
          const tip = Math.min(2 / sum, 6) / sum;
          pushX = side * (part === 1 ? inY : part === 3 ? outY : sumY * tip);
          pushY = -side * (part === 1 ? inX : part === 3 ? outX : sumX * tip);
        }
        const where = corner(x + pushX, y + pushY, colours, i, size);
        if (join === "round") trim(where, DISC, x, y, 0, 0, half);
        else if (join === "bevel") trim(where, STRIP, x, y, sumY / sum, -sumX / sum, Math.abs((half * sum) / 2));
      } else {
        const alongX = hasIn ? inX : outX;
        const alongY = hasIn ? inY : outY;
        const beyond = (part - 1) * half;
        const where = corner(x + side * alongY + beyond * alongX, y - side * alongX + beyond * alongY, colours, i, size);
        if (hasIn !== hasOut && cap === "round") trim(where, DISC, x, y, 0, 0, half);
        else if (hasIn !== hasOut && cap === "butt") trim(where, HALF_PLANE, x, y, alongX * half, alongY * half, 0);
      }
    }
    flush();
  }

  const methods = p5.RendererGL.prototype;

  if (libraries === "v2") {
    methods._drawFills = function (geometry, { count = 1, mode } = {}) {
      if (count !== 1) unsupported("instancing");
      const { TRIANGLES, TRIANGLE_FAN } = p5.prototype;
      fillTriangles(this, geometry, mode === TRIANGLES ? "list" : mode === TRIANGLE_FAN ? "fan" : "strip");
    };
    methods._drawStrokes = function (geometry) {
      stroke(this, geometry, geometry.hasStrokeTransparency());
    };
    return;
  }

  methods._drawImmediateFill = function (instances = 1) {
    const { geometry, shapeMode: mode } = this.immediateMode;
    const order = { [this.GL.TRIANGLES]: "list", [this.GL.TRIANGLE_STRIP]: "strip", [this.GL.TRIANGLE_FAN]: "fan" }[mode];
    if (instances !== 1) unsupported("instancing");
    fillTriangles(this, geometry, order ?? unsupported("this kind of beginShape()"));
  };

  methods._drawImmediateStroke = function () {
    const { geometry } = this.immediateMode;
    stroke(this, geometry, geometry.hasFillTransparency());
  };

  methods.createBuffers = function (id, model) {
    return (this.retainedMode.geometry[id] = { model });
  };

  methods.drawBuffers = function (id) {
    if (this.geometryBuilder) unsupported("buildGeometry()");
    const { model } = this.retainedMode.geometry[id];
    if (this._doFill && model.vertices.length > 2) fillTriangles(this, model, "list");
    if (this._doStroke && model.lineVertices.length) stroke(this, model, model.hasStrokeTransparency());
    return this;
  };

  methods._drawPoints = function (vertices) {
    this._applyColorBlend(this.curStrokeColor);
    begin(this);
    useColours(null, 0, this.curStrokeColor);
    const size = this.pointSize * this._pInst._pixelDensity;
    const half = Math.min(Math.max(size, 1), 1023) / 2;
    for (let i = 0; i < vertices.length; i++) {
      if (vertices[i].z) unsupported("3D shapes");
      const x = a * vertices[i].x + c * vertices[i].y + e;
      const y = b * vertices[i].x + d * vertices[i].y + f;
      for (let k = 0; k < 6; k++) {
        const where = corner(x + (0b010110 >> k & 1 ? half : -half), y + (0b110100 >> k & 1 ? half : -half), null, 0, 0);
        if (size >= 1.5) trim(where, DISC, x, y, 0, 0, 0.98 * half);
      }
    }
    flush();
  };
}
