// What a sketch may not see or do. The frame's sandbox and content policy stop the network; this handles the rest.

const MAX_SIDE = 2048;
const MAX_WEBGL_CANVASES = 14;

/** The same seed gives the same random numbers, and time stands still. */
function makeRepeatable(seed) {
  let state = seed | 0;
  const next = () => {
    let z = (state = (state + 0x9e3779b9) | 0);
    z = Math.imul(z ^ (z >>> 16), 0x21f0aaad);
    z = Math.imul(z ^ (z >>> 15), 0x735a2d97);
    return (z ^ (z >>> 15)) >>> 0;
  };
  Math.random = () => next() / 4294967296;

  const now = Date.UTC(2025, 0, 1, 12);
  const RealDate = Date;
  window.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
    apply: () => new RealDate(now).toString(),
    construct: (_, args, target) => Reflect.construct(RealDate, args.length ? args : [now], target),
  });
  RealDate.now = () => now;
  const never = () => 0;
  const standIns = {
    performance: { now: never, timeOrigin: now, mark: never, measure: never },
    crypto: { getRandomValues: (array) => (array.forEach((_, index) => (array[index] = next())), array) },
    console: new Proxy({}, { get: () => never }),
    setTimeout: never,
    setInterval: never,
    requestAnimationFrame: never,
    requestIdleCallback: never,
    innerWidth: 512,
    innerHeight: 512,
    devicePixelRatio: 1,
  };
  for (const name in standIns) Object.defineProperty(window, name, { value: standIns[name], writable: true });
}

/** Removes text drawing, image decoders, workers, and the network APIs that a content policy does not cover. */
function removeFeatures(channel) {
  const forbidden = /^((webkit)?RTC|WebTransport|WebSocket|EventSource|(Shared)?Worker$|BroadcastChannel|Offscreen|Temporal$)/;
  const others = ["createImageBitmap", "ImageDecoder", "VideoDecoder", "VideoFrame", "FontFace", "history", "navigation", "gc"];
  for (const name of Object.getOwnPropertyNames(window)) {
    if ((forbidden.test(name) || others.includes(name)) && !Reflect.deleteProperty(window, name)) window[name] = undefined;
  }
  delete HTMLCanvasElement.prototype.transferControlToOffscreen;
  delete Navigator.prototype.gpu;
  window.fetch = () => new Promise(() => {});

  const context = CanvasRenderingContext2D.prototype;
  context.fillText = context.strokeText = () => channel.repair("text is not drawn");
  // An SVG filter could bring in text or an image.
  checkSetter(context, "filter", (value) => (/url|\\/i.test((value = `${value}`)) ? "none" : value));
  for (const { prototype } of [WebGLRenderingContext, WebGL2RenderingContext]) {
    const getExtension = uncurry(prototype.getExtension);
    prototype.getExtension = function (name) {
      return /lose_context/i.test((name = `${name}`)) ? null : getExtension(this, name);
    };
  }
}

function checkSetter(prototype, name, check) {
  const set = uncurry(Object.getOwnPropertyDescriptor(prototype, name).set);
  Object.defineProperty(prototype, name, { set(value) { set(this, check(value)); } });
}

/** Returns a function that tells whether the browser has dropped any WebGL context that the sketch opened. */
function limitCanvases(channel) {
  const canvas = HTMLCanvasElement.prototype;
  for (const side of ["width", "height"]) {
    checkSetter(canvas, side, (value) => {
      if ((value = +value) > MAX_SIDE) channel.overBudget(`a canvas side above ${MAX_SIDE} pixels`);
      return value;
    });
  }
  const opened = new WeakSet();
  const [isOpen, open] = [opened.has.bind(opened), opened.add.bind(opened)];
  let count = 0;
  let anyLost = () => false;
  const getContext = uncurry(canvas.getContext);
  canvas.getContext = function (kind, attributes) {
    const context = getContext(this, (kind = `${kind}`), attributes);
    if (context && kind !== "2d" && !isOpen(context)) {
      // Chromium drops the oldest context when there are too many, which would blank the picture.
      if (++count > MAX_WEBGL_CANVASES) channel.overBudget(`more than ${MAX_WEBGL_CANVASES} WEBGL canvases`);
      open(context);
      const [earlier, { isContextLost }] = [anyLost, context];
      anyLost = () => earlier() || apply(isContextLost, context, []);
    }
    return context;
  };
  return () => anyLost();
}

/** From here on no new code can run in this frame or one below it, and what we draw with cannot be replaced. */
function lock(v1) {
  const policy = Object.assign(document.createElement("meta"), { httpEquiv: "Content-Security-Policy" });
  policy.content = "script-src 'none'";
  document.head.append(policy);
  const TypedArray = Object.getPrototypeOf(Uint8Array);
  for (const { prototype } of [HTMLCanvasElement, CanvasRenderingContext2D, ImageData, TypedArray]) Object.freeze(prototype);
  for (const { prototype } of [WebGLRenderingContext, WebGL2RenderingContext]) {
    // p5 2 overrides methods on its own context, which a frozen prototype would forbid.
    if (v1) Object.freeze(prototype);
    else Object.defineProperty(prototype, "isContextLost", { writable: false, configurable: false });
  }
  Object.freeze(Math);
}
