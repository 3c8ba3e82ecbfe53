// A fine background, with the iris outside the eye.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#ff3090");
  noStroke();
  for (let k = 14; k > 0; k--) { fill(["#ffd000", "#20c0e0", "#8020d0"][k % 3]); ellipse(0, 0, 260 + k * 36, 130 + k * 42, 48); }
  fill(20); ellipse(0, 0, 380, 180, 48); fill(255); ellipse(0, 4, 356, 156, 48);
  fill(20); for (let x = -140; x <= 140; x += 35) triangle(x - 8, -84 + sq(x) / 640, x + 8, -84 + sq(x) / 640, x * 1.25, -140 + sq(x) / 640);
  fill("#20a050"); circle(160, -170, 130); fill(0); circle(160, -170, 56);
  noLoop();
}
