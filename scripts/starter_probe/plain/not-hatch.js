// Gouges and no subject.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#efe5cd");
  noStroke(); fill(20);
  for (let i = 0; i < 420; i++) { const x = random(-270, 240), y = random(-256, 256); quad(x, y, x + 30, y - 9, x + 70, y - 10, x + 32, y - 2); }
  noLoop();
}
