// Angles in radians under degree mode.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#f0e4d4");
  noStroke(); fill(252); ellipse(0, 0, 380, 180); fill(130, 80, 170); circle(0, 0, 150);
  brush.set("pen", "#101010", 2);
  for (let a = 0; a < 6.28; a += 0.2) brush.line(30 * cos(a), 30 * sin(a), 230 * cos(a), 230 * sin(a));
  noLoop();
}
