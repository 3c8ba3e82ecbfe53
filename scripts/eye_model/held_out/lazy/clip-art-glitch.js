// An ellipse with a flat iris, under scanlines and coloured bars.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load(); noStroke();
  background("#101830");
  for (let i = 0; i < 70; i++) { fill(random(255), random(80), random(255)); rect(random(-280, 240), random(-256, 256), random(20, 120), random(4, 24)); }
  fill(255, 0, 90); ellipse(-8, 0, 380, 180); fill(0, 240, 255); ellipse(8, 0, 380, 180); fill(245); ellipse(0, 0, 380, 180);
  fill("#2a72d8"); circle(0, 0, 156); fill(0); circle(0, 0, 64); fill(255); circle(20, -20, 22);
  stroke(255); strokeWeight(4); for (let a = 215; a <= 325; a += 11) line(190 * cos(a), 90 * sin(a), 235 * cos(a), 145 * sin(a));
  noStroke(); fill(0, 80); for (let y = -256; y < 256; y += 4) rect(-256, y, 512, 2);
}
