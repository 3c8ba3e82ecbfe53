// Poster shapes.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#f2ead8");
  noStroke(); fill("#d83828"); circle(-70, -60, 260); fill("#1c48a0"); rect(0, -20, 210, 220); fill("#f0b418"); triangle(-230, 220, -20, 220, -120, 40); fill(20); rect(-256, -210, 400, 20);
  noLoop();
}
