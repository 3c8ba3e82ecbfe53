// The frame reports to the trusted page through a message port, which the sketch cannot reach.

// Taken before the sketch runs, since it can replace any global.
const { Math, Uint8Array, Uint8ClampedArray, Float32Array, Float64Array, ImageData, ReferenceError, TypeError } = window;
const { apply } = Reflect;

/** A method as a plain function that keeps working whatever happens to its prototype or to `Function`. */
const uncurry = (method) => (self, ...args) => apply(method, self, args);

function openChannel(port) {
  const post = port.postMessage.bind(port);
  const reported = { __proto__: null };
  let count = 0;
  const channel = {
    closed: false,
    repair(text) {
      if (reported[text] || count++ > 100) return;
      reported[text] = true;
      post(text);
    },
    finish(result) {
      if (!channel.closed) post(result);
      channel.closed = true;
    },
    /** Ends the job and unwinds the sketch. The result is already sent, so catching the exception changes nothing. */
    abort(result) {
      channel.finish(result);
      throw new Error("stopped");
    },
    cannotRun: (reason) => channel.abort({ rejected: reason, cause: "cannot run" }),
    overBudget: (reason) => channel.abort({ rejected: `over budget: ${reason}`, cause: "over budget" }),
    /** Tells the page that the sketch is still running. */
    stillRunning: () => post(null),
  };
  return channel;
}

/** Text from the sketch, made short enough for a log. */
function shorten(value, length = 40) {
  try {
    return `${`${value}`.slice(0, length)}`;
  } catch {
    return "?";
  }
}
