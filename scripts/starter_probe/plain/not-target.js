// A target.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#f4f0e8");
  noStroke();
  for (let i = 0; i < 7; i++) { fill(i % 2 ? "#f4f0e8" : "#c82828"); ellipse(0, 0, 440 - i * 62, 440 - i * 62, 48); }
  noLoop();
}
