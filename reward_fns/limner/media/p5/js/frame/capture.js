// Reading the finished picture, with functions taken before the sketch ran.

function makeCapture() {
  const getter = ({ prototype }, name) => uncurry(Object.getOwnPropertyDescriptor(prototype, name).get);
  const [widthOf, heightOf] = [getter(HTMLCanvasElement, "width"), getter(HTMLCanvasElement, "height")];
  const copy = document.createElement("canvas");
  const context = copy.getContext("2d", { willReadFrequently: true });

  /** {width, height, pixels}: the canvas over white, as a buffer of RGB bytes. */
  return (canvas, fast) => {
    const [width, height] = [(copy.width = widthOf(canvas)), (copy.height = heightOf(canvas))];
    if (!width || !height) throw new Error("the canvas has no area");
    const painted = fast?.rgb(canvas);
    if (painted) return { width, height, pixels: painted.buffer };
    context.fillStyle = "#fff";
    context.fillRect(0, 0, width, height);
    context.drawImage(canvas, 0, 0);
    const { data } = context.getImageData(0, 0, width, height);
    const rgb = new Uint8Array(width * height * 3);
    for (let from = 0, to = 0; from < data.length; from += 4, to += 3) {
      rgb[to] = data[from];
      rgb[to + 1] = data[from + 1];
      rgb[to + 2] = data[from + 2];
    }
    return { width, height, pixels: rgb.buffer };
  };
}
