// A googly eye.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#9ad0e8");
  stroke(0); strokeWeight(6); fill(255); ellipse(0, 0, 300, 330, 48); fill(0); ellipse(-40, 50, 130, 130, 48); noStroke(); fill(255); circle(-62, 26, 30);
  noLoop();
}
