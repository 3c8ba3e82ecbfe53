// A row of lashes that ignores the lid.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#f2dcc8");
  noStroke(); fill(250); ellipse(0, 0, 360, 160); fill(110, 70, 30); circle(0, 0, 130); fill(10); circle(0, 0, 54); fill(255); circle(-18, -18, 20);
  brush.set("2B", "#201010", 2);
  for (let x = -170; x <= 170; x += 20) brush.line(x, -105, x, -150);
  noLoop();
}
