// No lid and no lashes.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#d8b498");
  brush.noStroke(); brush.bleed(0.25); brush.fill("#a87860", 70); brush.circle(0, 0, 200); brush.reBlend();
  noStroke(); fill(244); ellipse(0, 0, 330, 150); fill("#607888"); circle(0, 0, 130); fill(14); circle(0, 0, 52); fill(255); circle(16, -16, 16);
  noLoop();
}
