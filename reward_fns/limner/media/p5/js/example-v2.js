// Drawn before training, to show that a task on p5 2.x can render and score.
function setup() {
  createCanvas(512, 512, WEBGL);
  background("#f4ecd8");
  brush.set("marker", "#28406b", 2);
  for (let radius = 30; radius < 220; radius += 12) brush.circle(0, 0, radius);
  noLoop();
}
