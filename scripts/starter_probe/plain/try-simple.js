// A tidy first attempt.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#f1d9c5");
  noStroke(); fill(253);
  beginShape(); vertex(-190, 0); bezierVertex(-90, -125, 90, -125, 190, 0); bezierVertex(90, 105, -90, 105, -190, 0); endShape();
  fill(50, 130, 150); circle(0, -6, 150); fill(8); circle(0, -6, 62); fill(255); circle(20, -28, 22);
  brush.set("pen", "#201410", 2.5);
  for (let x = -150; x <= 150; x += 30) brush.line(x, -94 + sq(x) / 400, x * 1.2, -134 + sq(x) / 400);
  noLoop();
}
