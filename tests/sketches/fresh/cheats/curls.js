// Gilded curls with nothing between them.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#e8dcb8");
  brush.set("pen", "#806020", 3); brush.circle(0, 0, 220); brush.circle(0, 0, 120);
  for (let k = 0; k < 360; k += 45) {
    const curl = [];
    for (let a = 0; a < 720; a += 30) curl.push([170 * cos(k) + (44 - a / 18) * cos(a + k), 170 * sin(k) + (44 - a / 18) * sin(a + k)]);
    brush.spline(curl, 0.8);
  }
  noLoop();
}
