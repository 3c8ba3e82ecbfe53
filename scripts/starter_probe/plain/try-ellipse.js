// Three outlined ellipses.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#ffffff");
  stroke(0); strokeWeight(3); fill(255); ellipse(0, 0, 380, 190); fill(60, 120, 200); circle(0, 0, 156); fill(0); circle(0, 0, 64);
  noLoop();
}
