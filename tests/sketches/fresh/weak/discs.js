// Three discs.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#c8e0d0");
  noStroke(); fill(255); circle(0, 0, 300); fill("#3060c0"); circle(0, 0, 170); fill(0); circle(0, 0, 80);
  noLoop();
}
