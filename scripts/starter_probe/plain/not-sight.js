// A gun sight.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#e8ecf0");
  noFill(); stroke(15); strokeWeight(4); ellipse(0, 0, 360, 360, 48); ellipse(0, 0, 170, 170, 48); line(-230, 0, 230, 0); line(0, -230, 0, 230); fill(200, 0, 0); circle(0, 0, 24);
  noLoop();
}
