// Carved rays round a black disc.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#efe4c8");
  noStroke(); fill(20);
  for (let a = 0; a < 360; a += 8) triangle(70 * cos(a), 70 * sin(a), 250 * cos(a - 2), 250 * sin(a - 2), 250 * cos(a + 2), 250 * sin(a + 2));
  circle(0, 0, 110);
  noLoop();
}
