// Room for the outlines of a wash (`Outline` in wasm/transform.ts).

const CORNER_BYTES = 32;

/** Returns a function that lays out `count` outlines of up to `capacity` corners, and writes the shape into the first. */
function outlineRoom(memory) {
  const room = memory.scratch();
  return (points, bleeds, count, capacity) => {
    const stride = CORNER_BYTES * (capacity + 1);
    const at = room(count * stride);
    memory.ints[at / 4] = points.length;
    for (let i = 0; i < points.length; i++) memory.write(at + CORNER_BYTES * (i + 1), [points[i].x, points[i].y, bleeds[i]]);
    return [at, stride];
  };
}
