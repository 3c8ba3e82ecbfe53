// A lens and a flat iris on a rainbow of rays.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load(); noStroke();
  colorMode(HSB); for (let a = 0; a < 360; a += 6) { fill((a * 5) % 360, 90, 100); triangle(0, 0, 400 * cos(a), 400 * sin(a), 400 * cos(a + 6), 400 * sin(a + 6)); }
  colorMode(RGB); stroke(0); strokeWeight(9); fill(255);
  beginShape(); vertex(-200, 0); quadraticVertex(0, -200, 200, 0); quadraticVertex(0, 200, -200, 0); endShape(CLOSE);
  for (let x = -140; x <= 140; x += 35) line(x, -100 + x * x / 400, x * 1.25, -160 + x * x / 400);
  fill("#2a72d8"); strokeWeight(4); circle(0, 0, 164); fill(0); circle(0, 0, 68); noStroke(); fill(255); circle(-24, -24, 28);
}
