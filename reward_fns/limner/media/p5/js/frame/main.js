// One sketch, from loading the libraries to the picture. It uses callbacks, since a sketch can tamper with promises.

function loadScript(text) {
  const script = Object.assign(document.createElement("script"), { text });
  document.head.append(script);
  script.remove();
}

function listNames(before, brushNames) {
  const globals = Object.getOwnPropertyNames(window);
  const ofP5 = globals.filter((name) => !before.has(name) && name !== "setup" && name !== "p5");
  return {
    globals: [...globals, "arguments"],
    p5: ofP5.filter((name) => name !== "brush" && name !== "print"),
    p5Functions: ofP5.filter((name) => typeof window[name] === "function"),
    brush: brushNames,
  };
}

function runJob(job, channel) {
  const v1 = job.libraries === "v1";
  const ownChannel = new MessageChannel();
  const ping = ownChannel.port2.postMessage.bind(ownChannel.port2);
  let next;
  /** Calls `step` once every promise that can settle has settled. Timers never fire, so nothing is left to wait for. */
  const whenSettled = (step) => ((next = step), channel.stillRunning(), ping(null));
  ownChannel.port1.onmessage = () => reporting(channel, next);

  channel.stillRunning();
  makeRepeatable(job.seed);
  removeFeatures(channel);
  const capture = makeCapture();
  const before = new Set(Object.getOwnPropertyNames(window));
  window.mocha = true; // p5 then leaves starting to us.
  loadScript(job.scripts[0]);
  p5.disableFriendlyErrors = true;
  const ownHooks = v1 && { afterSetup: p5.prototype._registeredMethods.afterSetup?.length ?? 0, post: p5.prototype._registeredMethods.post.length };
  loadScript(job.scripts[1]);
  const { internals } = brush;
  delete brush.internals;

  const fast = job.fast && installFastEngine(job, internals, channel);
  const anyContextLost = limitCanvases(channel);
  const guard = makeGuard(channel, job.steps);
  const spend = makeBudget(job, channel);
  const mainCanvas = repairCanvas(job, channel);
  const brushNames = [...Object.keys(brush), ...Object.keys(RENAMED[job.libraries])];
  limitBrush(job, internals, spend, channel);
  repairP5(channel);
  const shapes = repairBrush(job, internals, guard, mainCanvas, channel);

  let hasShapes = false; // whether p5 2 has drawn anything of its own
  if (!v1) {
    let compositing = false;
    wrap(internals.mixer, "applyShader", (composite, ...args) => ((compositing = true), composite(...args), (compositing = false)));
    wrap(p5.RendererGL.prototype, "_drawGeometry", (draw, ...args) => ((hasShapes ||= !compositing), draw(...args)));
  }

  // p5.brush 1 composites in hooks that throw on a 2D canvas, and that only waste time if it is not used.
  for (const hook in ownHooks || {}) {
    const hooks = p5.prototype._registeredMethods[hook];
    const flushes = hooks.splice(ownHooks[hook]);
    hooks.push(() => {
      if (!job.traits?.paints || !mainCanvas.ready) return;
      mainCanvas.loadBrush();
      for (const flush of flushes) attempt(flush);
    });
  }

  let instance, error, waiting, draw;
  let frames = 0;
  function fail(thrown) {
    const line = guard.failure?.error === thrown ? ` (line ${guard.failure.line})` : "";
    error ??= shorten(thrown, 200) + line;
  }
  /** Runs some of the sketch. If it dies, what it has drawn so far is still the picture. */
  function attempt(action) {
    try {
      const result = action();
      if (typeof result?.then !== "function") return undefined;
      waiting = true;
      return result.then(() => (waiting = false), (thrown) => ((waiting = false), fail(thrown)));
    } catch (thrown) {
      return fail(thrown);
    }
  }

  let topLevel;
  try {
    topLevel = job.listNames || (0, eval)(job.source);
  } catch (thrown) {
    channel.cannotRun(`syntax error: ${shorten(thrown.message, 200)}`);
  }

  // The sketch's top level runs inside setup(), so that it works even if it uses p5 too early.
  window.setup = () => {
    instance = p5.instance;
    instance._recording = true; // p5 then leaves the frames to us.
    if (job.listNames) return channel.finish({ names: listNames(before, brushNames) });
    delete window.setup;
    return attempt(() => {
      repairCurves(job, channel);
      shapes.install();
      repairCopying(job, channel);
      const finishLoading = repairPage(job, channel);
      checkCalls(job, guard, spend, channel);
      mainCanvas.install();
      repairNames(job, channel);
      guard.remember(job.traits.p5Names);
      allowInstanceMode();
      const entries = topLevel(guard);
      if (!entries.setup && !entries.draw) finishLoading();
      // In instance mode a load handler may only now have defined them.
      const sketch = { preload: entries.preload || window.preload, setup: entries.setup || window.setup, draw: entries.draw || window.draw };
      draw = sketch.draw;
      if (!sketch.setup && !draw && !job.traits.makesCanvas) channel.cannotRun("no picture: the sketch has no setup()");
      if (sketch.preload) sketch.preload();
      return sketch.setup && sketch.setup();
    });
  };

  function advance() {
    if (waiting) fail("it waits for something that never happens");
    if (channel.closed) return;
    const looping = instance._loop && frames < (job.traits.stops ? job.frames : 1);
    if (draw && !error && (looping || !frames)) {
      frames++;
      window.setup ??= () => {};
      window.draw = () => attempt(() => (mainCanvas.placeOrigin(), draw()));
      attempt(() => void instance.redraw());
      return v1 && !waiting ? advance() : whenSettled(advance);
    }
    if (draw && !error && instance._loop) channel.repair("draw() never stops");
    if (job.rehearsal) return channel.finish({});
    if (!mainCanvas.ready) channel.cannotRun(`no picture: ${error ?? "the sketch made no canvas"}`);
    if (mainCanvas.looksCentred()) return channel.finish({ centred: true });
    if (anyContextLost()) channel.abort({ lost: true });
    const picture = capture(instance._renderer.canvas, fast);
    if (job.show) instance._renderer.canvas.style.visibility = "";
    channel.finish({ ...picture, shownWidth: +instance.width, shownHeight: +instance.height, error, hasShapes });
  }

  lock(v1);
  new p5();
  if (job.listNames) return;
  if (v1 && !waiting) advance();
  // p5 1 does not wait for an async setup(), so what was painted after its first `await` still needs compositing.
  else whenSettled(() => (v1 && instance.callRegisteredHooksFor("afterSetup"), advance()));
}

function reporting(channel, action) {
  try {
    action();
  } catch (thrown) {
    channel.finish({ rejected: `no picture: ${shorten(thrown, 200)}`, cause: "cannot run" });
  }
}

{
  const { data, ports } = window.job;
  delete window.job;
  document.querySelectorAll("script").forEach((script) => script.remove());
  const channel = openChannel(ports[0]);
  reporting(channel, () => runJob(data, channel));
}
