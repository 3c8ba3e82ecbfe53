// Lashes all round a disc.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#f5ead8");
  noStroke(); fill(255); circle(0, 0, 260); fill(90, 150, 80); circle(0, 0, 140); fill(0); circle(0, 0, 60);
  brush.set("pen", "#000000", 2);
  for (let a = 0; a < 360; a += 15) brush.line(130 * cos(a), 130 * sin(a), 185 * cos(a), 185 * sin(a));
  noLoop();
}
