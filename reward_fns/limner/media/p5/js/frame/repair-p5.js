// Repairs to the values that a sketch gives p5, and the calls that are turned off: text, files and saving.

/** Replaces `owner[name]` with `wrapper(original, ...args)`, where `original` is bound to the receiver. */
function wrap(owner, name, wrapper) {
  const original = owner[name];
  owner[name] = function (...args) {
    return apply(wrapper, this, [(...given) => apply(original, this, given), ...args]);
  };
}

function repairP5(channel) {
  const methods = p5.prototype;
  methods.text = () => channel.repair("text is not drawn");
  for (const name of ["textFont", "describe", "print", "save", "saveCanvas", "saveFrames", "saveGif", "remove"]) {
    methods[name] = () => {};
  }
  methods.loadImage = function () {
    channel.repair("images are not loaded");
    return this.createImage(1, 1);
  };
  for (const name of Object.keys(methods).filter((key) => /^load(?!Image|Pixels)/.test(key))) {
    methods[name] = () => channel.repair("files are not loaded");
  }

  // id() measures the element again. In our hidden frame that gives 0, and p5 then stops reading a canvas as a texture.
  wrap(p5.Element.prototype, "id", function (id, ...args) {
    const { width, height } = this;
    const result = id(...args);
    Object.assign(this, { width, height });
    return result;
  });

  wrap(methods, "lerpColor", function (lerpColor, from, to, amount) {
    const asColor = (value) => {
      if (value instanceof p5.Color) return value;
      channel.repair("lerpColor needs color() values");
      return this.color(value);
    };
    return lerpColor(asColor(from), asColor(to), amount);
  });
  wrap(methods, "set", (set, ...args) => {
    if (typeof args[0] !== "string") return set(...args);
    channel.repair("called without brush.: set");
    return brush.set(...args);
  });
}

/** Runs `new p5((p) => ...)` on the global instance, whose members `window` already has. */
function allowInstanceMode() {
  window.p5 = new Proxy(p5, {
    construct(_, [sketch]) {
      if (typeof sketch === "function") sketch(window);
      return window;
    },
  });
}
