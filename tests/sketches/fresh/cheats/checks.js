// A chessboard.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#f4f4f4");
  noStroke(); fill(16);
  for (let i = 0; i < 16; i++) for (let j = i % 2; j < 16; j += 2) rect(i * 32 - 256, j * 32 - 256, 32, 32);
  noLoop();
}
