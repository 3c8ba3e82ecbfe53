// A sketch that is known to draw, for the checks before a run.
function setup() {
  createCanvas(512, 512, WEBGL);
  brush.load();
  background("#f4e9d4");
  stroke("#241a1a");
  strokeWeight(10);
  for (let i = -4; i <= 4; i++) line(i * 36, -60, i * 52, i * i * 4 - 150);
  fill("#ffffff");
  beginShape();
  vertex(-190, 0);
  bezierVertex(-90, -125, 90, -125, 190, 0);
  bezierVertex(90, 115, -90, 115, -190, 0);
  endShape(CLOSE);
  fill("#2f7fb5");
  circle(0, -4, 156);
  fill("#111111");
  circle(0, -4, 60);
  noStroke();
  fill("#ffffff");
  circle(24, -30, 26);
  brush.set("charcoal", "#241a1a", 3);
  brush.spline([[-180, -150], [0, -205], [180, -150]], 0.8);
}
