// A bezier almond with a flat iris, among hearts and bubbles.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load(); noStroke();
  background("#e4dcff");
  for (let i = 0; i < 40; i++) { fill(random(["#fff", "#ffb8dc", "#b8ecff"])); circle(random(-256, 256), random(-256, 256), random(8, 44)); }
  stroke(20); strokeWeight(6); fill(255);
  beginShape(); vertex(-195, 0); bezierVertex(-90, -140, 90, -140, 195, 0); bezierVertex(90, 130, -90, 130, -195, 0); endShape(CLOSE);
  noStroke(); fill("#2a72d8"); ellipse(0, 0, 160, 184); fill(0); circle(0, 0, 70); fill(255); circle(-28, -34, 44); circle(30, 36, 16);
  stroke(20); for (let x = -120; x <= 120; x += 40) line(x, -104 + x * x / 400, x * 1.3, -156 + x * x / 400);
}
