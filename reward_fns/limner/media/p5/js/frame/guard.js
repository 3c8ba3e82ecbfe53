// What the rewritten sketch (page/rewrite.js) calls at run time.

function makeGuard(channel, steps) {
  const originals = { __proto__: null };
  let left = steps;
  const guard = {
    missing: Symbol("missing"),
    failure: null,

    /** Notes p5's functions and `brush` before the sketch can hide them. */
    remember() {
      for (const name in window) if (name in p5.prototype || name === "brush") originals[name] = window[name];
    },
    original: (name) => originals[name],

    tick() {
      if (--left < 0 || channel.closed) channel.reject(`over budget: more than ${steps} loop turns and calls`);
    },

    /** Swallows an error that comes from a name that does not exist, and passes any other on. */
    skip(error, line) {
      const unnamed = error instanceof ReferenceError || error instanceof TypeError;
      const found = unnamed && /^(?:(.+) is not (?:defined|a function|a constructor)|Cannot access '(.+)' before)/.exec(error.message);
      if (found && !channel.closed) return channel.repair(`undefined, statement skipped: ${brief(found[1] ?? found[2])}`);
      if (guard.failure?.error !== error) guard.failure = { error, line };
      throw error;
    },

    need(value, name) {
      if (value === guard.missing) throw new ReferenceError(`${name} is not defined`);
      return value;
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
