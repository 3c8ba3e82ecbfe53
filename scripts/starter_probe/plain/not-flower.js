// A flower.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#20304a");
  noStroke(); fill(250, 240, 230);
  for (let a = 0; a < 360; a += 24) { push(); rotate(a); ellipse(125, 0, 160, 46); pop(); }
  fill(220, 160, 30); circle(0, 0, 120); fill(70, 40, 10); circle(0, 0, 60);
  noLoop();
}
