// The skin is painted last and hides the eye.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#efe0d0");
  noStroke(); fill(255); ellipse(0, 0, 360, 170); fill(40, 110, 70); circle(0, 0, 140); fill(0); circle(0, 0, 56);
  fill(205, 150, 120, 228); ellipse(0, -10, 440, 280);
  noLoop();
}
