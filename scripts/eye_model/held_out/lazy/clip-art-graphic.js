// An icon of an eye on two blocks and a disc.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load(); noStroke();
  background("#f4ead2"); fill("#e2452c"); rect(-256, -256, 256, 512); fill("#f4be24"); circle(110, -110, 260); fill("#173a7c"); rect(-256, 160, 512, 96);
  stroke("#111"); strokeWeight(10); fill(255);
  beginShape(); vertex(-190, 0); bezierVertex(-100, -125, 100, -125, 190, 0); bezierVertex(100, 125, -100, 125, -190, 0); endShape(CLOSE);
  for (let x = -120; x <= 120; x += 60) line(x, -94 + x * x / 440, x * 1.3, -150 + x * x / 440);
  noStroke(); fill("#2a72d8"); circle(0, 0, 156); fill("#111"); circle(0, 0, 64); fill(255); circle(22, -22, 26);
}
