// A small bead on black.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#101018");
  noStroke(); fill(240); ellipse(0, 0, 110, 60); fill(220, 40, 60); circle(0, 0, 44); fill(0); circle(0, 0, 18);
  noLoop();
}
