// Washes of one radius after another.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#f0e6dc");
  brush.noStroke();
  [["#ffffff", 170], ["#4a80c0", 80], ["#101010", 32]].forEach(([c, r]) => { brush.fill(c, 200); brush.circle(0, 0, r); });
  noLoop();
}
