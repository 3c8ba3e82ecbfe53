// Drawn as if the origin were at the top left.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#e8e0f0");
  noStroke(); fill(255); ellipse(256, 256, 380, 200); fill(120, 60, 180); circle(256, 256, 156); fill(0); circle(256, 256, 60);
  brush.set("pen", "#000000", 2);
  for (let x = 90; x < 420; x += 22) brush.line(x, 165, x - 10, 120);
  noLoop();
}
