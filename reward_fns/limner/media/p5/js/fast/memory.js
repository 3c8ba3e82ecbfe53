// The WebAssembly instance and its memory. Nothing is freed: the frame lives for one sketch.

function openMemory({ bytes, spectra }, libraries) {
  const wasm = new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports;
  const grow = wasm.memory.grow.bind(wasm.memory);
  const bufferOf = uncurry(Object.getOwnPropertyDescriptor(WebAssembly.Memory.prototype, "buffer").get);
  const { Int32Array } = window;
  let top = wasm.HEAP.value;
  let mixing = false;

  const memory = {
    wasm,
    bytes: null,
    floats: null,
    ints: null,
    doubles: null,

    /** The address of `size` zeroed bytes. It replaces the four views. */
    allocate(size) {
      const at = Math.ceil(top / 64) * 64;
      top = at + size + 64; // Vector loops run a little past the end.
      const short = top - (memory.bytes?.length ?? bufferOf(wasm.memory).byteLength);
      if (short > 0 || !memory.bytes) {
        // Untouched pages cost nothing, and each growth makes V8 discard code that used the old buffer.
        grow(Math.ceil(Math.max(short, 0) / 65536) + 256);
        const buffer = bufferOf(wasm.memory);
        memory.bytes = new Uint8Array(buffer);
        memory.floats = new Float32Array(buffer);
        memory.ints = new Int32Array(buffer);
        memory.doubles = new Float64Array(buffer);
      }
      return at;
    },

    /** Writes and reads 64-bit floats. */
    write: (at, numbers) => memory.doubles.set(numbers, at / 8),
    read: (at, count) => memory.doubles.subarray(at / 8, at / 8 + count),

    /** A function that gives room for a number of bytes, the same room for as long as it is large enough. */
    scratch() {
      let at = 0;
      let capacity = 0;
      return (size) => (size <= capacity ? at : (at = memory.allocate((capacity = Math.max(size, 2 * capacity)))));
    },

    /** A `Bitmap` (wasm/bitmap.ts), whose `fit` clears it if the size changes. */
    bitmap(depth) {
      const room = memory.scratch();
      const bitmap = {
        address: memory.allocate(32),
        pixels: 0,
        width: -1,
        height: -1,
        fit(width, height) {
          if (width === bitmap.width && height === bitmap.height) return bitmap;
          const before = bitmap.pixels;
          bitmap.pixels = room(width * height * depth + 1);
          if (bitmap.pixels === before) memory.bytes.fill(0, before, before + width * height * depth);
          memory.ints.set([bitmap.pixels, (bitmap.width = width), (bitmap.height = height), depth, 2048, 2048, 0, 0], bitmap.address / 4);
          return bitmap;
        },
        isBlank: () => memory.ints[bitmap.address / 4 + 7] === 0,
        /** Left, top, right and bottom of what has been marked. */
        bounds: () => memory.ints.subarray(bitmap.address / 4 + 4, bitmap.address / 4 + 8),
        markAll: () => memory.ints.set([0, 0, bitmap.width, bitmap.height], bitmap.address / 4 + 4),
      };
      return bitmap;
    },

    /** Builds the pigment tables, which a sketch without washes never needs. */
    prepareMixing() {
      if (mixing) return;
      mixing = true;
      memory.floats.set(spectra, wasm.SPECTRA.value / 4);
      wasm.useSpectra(Math.floor(spectra.length / 10));
      if (libraries === "v1") wasm.prepareFields();
    },
  };
  memory.allocate(0);
  return memory;
}
