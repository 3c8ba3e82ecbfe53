// Lids and lashes round nothing.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#f3e2d2");
  brush.set("2B", "#281818", 2.5);
  brush.spline([[-180, 0], [-80, -80], [80, -80], [180, 0]], 0.8); brush.spline([[-180, 0], [-80, 55], [80, 55], [180, 0]], 0.8);
  for (let x = -140; x <= 140; x += 20) brush.line(x, -82 + sq(x) / 420, x * 1.25, -125 + sq(x) / 420);
  noLoop();
}
