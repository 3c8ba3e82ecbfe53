// Two dots on a face.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#fbe3c8");
  noStroke();
  for (const x of [-80, 80]) { fill(255); ellipse(x, -20, 100, 64); fill(50, 90, 160); circle(x, -20, 44); fill(0); circle(x, -20, 18); }
  noLoop();
}
