// An eye of rectangles.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#202030");
  noStroke(); fill(235); rect(-190, -70, 380, 140); fill(0, 200, 220); circle(0, 0, 120); fill(0); rect(-22, -22, 44, 44);
  fill(255, 0, 90, 120); for (let y = -240; y < 256; y += 40) rect(-256, y, 512, 4);
  noLoop();
}
