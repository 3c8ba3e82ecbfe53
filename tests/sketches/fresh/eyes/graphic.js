// A green eye on orange stripes.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#f4efe2");
  noStroke(); fill("#f26a21");
  for (let x = -256; x < 256; x += 128) rect(x, -256, 64, 512);
  fill("#173a34"); rect(-256, 150, 512, 106); arc(0, 10, 420, 300, 180, 360, CHORD, 48);
  for (let a = 205; a <= 335; a += 26) triangle(200 * cos(a - 6), 10 + 142 * sin(a - 6), 200 * cos(a + 6), 10 + 142 * sin(a + 6), 250 * cos(a), 10 + 210 * sin(a));
  fill(255); beginShape(); vertex(-196, 10); quadraticVertex(0, -190, 196, 10); quadraticVertex(0, 190, -196, 10); endShape();
  fill("#2aa070"); ellipse(14, 4, 160, 160, 48); fill("#10201c"); ellipse(14, 4, 76, 76, 48); fill(255); circle(40, -22, 28);
  noLoop();
}
