// An eye the size of a coin.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#dfe8f0");
  noStroke(); fill(255); ellipse(0, 0, 64, 30); fill("#308050"); circle(0, 0, 26); fill(0); circle(0, 0, 11);
  brush.set("pen", "#202020", 1.5);
  for (let x = -24; x <= 24; x += 8) brush.line(x, -14 + sq(x) / 90, x * 1.3, -26 + sq(x) / 90);
  noLoop();
}
