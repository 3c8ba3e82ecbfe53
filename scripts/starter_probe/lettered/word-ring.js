// A caption inside a ring.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#f0c020");
  stroke(20); strokeWeight(10); fill(255); ellipse(0, 0, 440, 280, 48); letter(["AN EYE"], 58, line);
  noLoop();
}
