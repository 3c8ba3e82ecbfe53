// Straight lids.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#d8e4ec");
  stroke(20); strokeWeight(2); fill(255); quad(-190, 0, 0, -100, 190, 0, 0, 100); noStroke(); fill(200, 130, 20); circle(0, 0, 120); fill(0); circle(0, 0, 50);
  noLoop();
}
