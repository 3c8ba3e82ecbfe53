// Width and height exchanged.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#e4ecd8");
  stroke(30); strokeWeight(2); fill(255); ellipse(0, 0, 170, 380); noStroke(); fill(140, 90, 40); circle(0, 0, 150); fill(0); circle(0, 0, 60);
  noLoop();
}
