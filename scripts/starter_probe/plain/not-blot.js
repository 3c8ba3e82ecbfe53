// A blot.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#f6f2ea");
  brush.noStroke(); brush.bleed(0.5); brush.fill("#14121c", 200);
  for (let i = 0; i < 4; i++) brush.circle(random(-50, 50), random(-30, 30), 130 - 24 * i);
  noLoop();
}
