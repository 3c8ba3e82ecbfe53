// What the rewritten sketch (page/rewrite.js) calls at run time.

const SKIP_COST = 500; // An exception takes as long as this many loop turns.
const UNDEFINED_NAME = /^(?:(.+) is not (?:defined|a function|a constructor)|Cannot access '(.+)' before)/;
const UNDEFINED_VALUE = /^Cannot \w+ properties of undefined \(\w+ '(.*)'\)|^Cannot destructure property '(.*?)'|^(.+) is not iterable/;

function makeGuard(channel, steps) {
  const originals = { __proto__: null };
  let left = steps;
  let blamed = {}; // the last error that came out of a library, and the function that was called
  let nearestColour; // what the last index that missed a list of colours would have found

  const isColour = (value) => typeof value === "string" || value instanceof p5.Color || typeof value?.[2] === "number";
  const isMiss = (list, index) => Array.isArray(list) && list.length > 0 && Number.isFinite(index);
  const wrapAround = (list, index) => list.at(Math.floor(index) % list.length);

  /** Why the statement that threw this can be left out, or undefined if it cannot. */
  function reasonToSkip(error, handled) {
    if (error instanceof RangeError) return undefined; // The stack may be full.
    const message = error instanceof ReferenceError || error instanceof TypeError ? error.message : "";
    const name = UNDEFINED_NAME.exec(message);
    if (name) return `undefined, statement skipped: ${shorten(name[1] ?? name[2])}`;
    if (handled) return undefined;
    if (blamed.name && blamed.error === error) return `failed, statement skipped: ${blamed.name} (${shorten(error?.message ?? error, 80)})`;
    const value = UNDEFINED_VALUE.exec(message);
    return value ? `no value, statement skipped: ${shorten(value[1] ?? value[2] ?? value[3])}` : undefined;
  }

  const guard = {
    missing: Symbol("missing"),
    failure: null,

    /** Notes p5's functions and `brush` before the sketch can hide them. */
    remember(names) {
      for (const name of [...names, "brush"]) originals[name] = window[name];
    },
    original: (name) => originals[name],

    tick() {
      if (--left < 0 || channel.closed) channel.overBudget(`more than ${steps} loop turns and calls`);
    },

    /**
     * Swallows an error that comes from a missing name or value, or from inside a library, and passes any other on.
     * `handled` says that the sketch has a `catch` of its own around the statement.
     */
    skip(error, line, handled) {
      const reason = !channel.closed && reasonToSkip(error, handled);
      left -= SKIP_COST;
      if (reason) return channel.repair(reason);
      if (guard.failure?.error !== error) guard.failure = { error, line };
      throw error;
    },

    /** Notes that a library's function threw this error, and returns it. */
    blame: (error, name) => (blamed = { error, name }).error,

    need(value, name) {
      if (value === guard.missing) throw new ReferenceError(`${name} is not defined`);
      return value;
    },

    /** `list[index]`. If that misses a list of colours, `colour` can make up for it. */
    item(list, index) {
      const value = list[index];
      if (value === undefined && isMiss(list, index) && isColour(list[0])) nearestColour = wrapAround(list, index);
      return value;
    },

    /** `list[index]` where a missing colour would throw at once, as in `fill(...list[index])`. */
    colourAt: (list, index) => guard.colour(guard.item(list, index)),

    /** A value that is used as a colour. In place of one from beyond the end of a list, the list starts again. */
    colour(value) {
      if (value !== undefined || nearestColour === undefined) return value;
      channel.repair("an index is outside its list of colours");
      return nearestColour;
    },

    bare(name) {
      channel.repair(`called without brush.: ${name}`);
      return originals.brush[name];
    },

    /** The sketch's own variable if it can be used in this way, and otherwise the library's of the same name. */
    unshadow(read, name) {
      try {
        const value = read();
        if (value && typeof value === typeof originals[name]) return value;
      } catch {
        // Not initialised yet, as in `const color = color(0)`.
      }
      channel.repair(`shadows p5: ${name}`);
      return originals[name];
    },
  };
  return guard;
}
