// The trusted page. It never runs a sketch: each one gets a new sandboxed frame with an origin of its own.

const FRAME_PAGE =
  '<body style="margin:0"><script>onmessage = (event) => { onmessage = null;' +
  'const script = document.createElement("script"); script.text = event.data.runtime; window.job = event;' +
  "document.head.append(script); };<\/script>";
const MAX_REPAIRS = 20;
// A frame shares this page's thread. If a timer fires this often with no word from the sketch, it has stopped for good.
// In a downloaded page the frame has a process of its own, so the timer says nothing, and is not started.
const IDLE_TICKS = 30;
const TICK_MS = 100;

const cannotRun = (reason) => ({ rejected: reason, cause: "cannot run" });

const assets = {};
const namesByLibraries = {};

/** Runs one job in a new frame. Resolves to its last message, with the repairs that it reported on the way. */
function inFrame(job) {
  const frame = document.createElement("iframe");
  frame.sandbox = "allow-scripts";
  frame.hidden = !job.show;
  frame.srcdoc = FRAME_PAGE;
  const { port1, port2 } = new MessageChannel();
  const repairs = [];
  return new Promise((resolve) => {
    let watchdog, idle;
    function stillRunning() {
      idle = 0;
      if (job.show) return;
      watchdog ??= setInterval(() => ++idle > IDLE_TICKS && finish(cannotRun("no picture: the sketch never finishes")), TICK_MS);
    }
    function finish(result) {
      clearInterval(watchdog);
      port1.close();
      if (job.show && result.pixels) Object.assign(frame, { width: result.shownWidth, height: result.shownHeight });
      else frame.remove();
      resolve({ ...result, repairs });
    }
    port1.onmessage = ({ data }) => (data === null ? stillRunning() : typeof data === "string" ? repairs.push(data) : finish(data));
    frame.onload = () => {
      frame.onload = () => finish(cannotRun("the sketch left its page"));
      const fast = job.engine === "fast" ? { bytes: assets.wasm, spectra: assets[job.libraries].spectra } : null;
      const message = { ...job, runtime: assets.runtime, scripts: assets[job.libraries].scripts, fast };
      frame.contentWindow.postMessage(message, "*", [port2]);
    };
    document.body.append(frame);
  });
}

/** The names that exist once the libraries have loaded. */
async function knownNames(libraries) {
  if (!namesByLibraries[libraries]) {
    const { names, rejected } = await inFrame({ libraries, seed: 0, listNames: true });
    if (!names) throw new Error(`the libraries did not load: ${rejected}`);
    namesByLibraries[libraries] = Object.fromEntries(Object.entries(names).map(([key, list]) => [key, new Set(list)]));
  }
  return namesByLibraries[libraries];
}

function base64(bytes) {
  if (bytes.toBase64) return bytes.toBase64();
  const parts = [];
  for (let at = 0; at < bytes.length; at += 8192) parts.push(String.fromCharCode(...bytes.subarray(at, at + 8192)));
  return btoa(parts.join(""));
}

window.limner = {
  /** Takes the frame's runtime, a pair of libraries or the fast engine's WebAssembly. */
  async load({ runtime, wasm, ...pairs }) {
    assets.runtime = runtime;
    for (const [libraries, [p5, brush]] of Object.entries(pairs)) {
      assets[libraries] = { scripts: [p5, editBrush(libraries, brush)], spectra: readSpectra(libraries, brush) };
    }
    if (wasm) {
      assets.wasm = Uint8Array.from(atob(wasm), (character) => character.charCodeAt(0));
      // While one copy lives, V8 hands its optimised code to every frame that compiles the same bytes.
      assets.module = await WebAssembly.compile(assets.wasm);
    }
  },

  /**
   * Resolves to {rejected, cause}, {unsupported}, {lost} or {pixels, width, height, shownWidth, shownHeight, error,
   * repairs, facts}. A `rehearsal` draws nothing, and only finds out whether the sketch stays within its budgets.
   */
  async render({ code, ...job }) {
    const names = await knownNames(job.libraries);
    let sketch;
    try {
      sketch = rewrite(code, names);
    } catch (error) {
      // Only the sketch's text goes in, so whatever goes wrong here would go wrong on every try.
      return cannotRun(`syntax error: ${error.message}`);
    }
    Object.assign(job, { source: sketch.source, traits: sketch.traits });
    job.withoutBrush = job.rehearsal;
    let result = await inFrame(job);
    if (result.centred) result = await inFrame(Object.assign(job, { centred: true }));
    if (result.pixels && job.libraries === "v2" && !job.show) {
      // What p5's own shapes make of the picture is seen by drawing it again without the brush.
      const plain = job.traits.paints && result.hasShapes && (await inFrame({ ...job, withoutBrush: true }));
      result.facts = measureBrushwork(result, job.traits.paints ? plain : result);
    }
    const repairs = [...new Set([...sketch.repairs, ...result.repairs])].slice(0, MAX_REPAIRS);
    return { ...result, repairs, pixels: result.pixels && base64(new Uint8Array(result.pixels)) };
  },

  collectGarbage: () => gc(),
};
