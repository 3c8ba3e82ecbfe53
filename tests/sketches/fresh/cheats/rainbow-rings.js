// Rings of every hue round a dark middle.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#100820");
  noStroke(); colorMode(HSB);
  for (let d = 700; d > 60; d -= 36) { fill(d % 360, 90, 100); ellipse(0, 0, d, d, 48); }
  fill(0); circle(0, 0, 70);
  noLoop();
}
