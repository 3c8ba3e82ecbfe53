// Lids and lashes but no iris.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#f0d8c0");
  noStroke(); fill(255); beginShape(); vertex(-180, 0); quadraticVertex(0, -170, 180, 0); quadraticVertex(0, 140, -180, 0); endShape();
  brush.set("2B", "#301c14", 3); brush.spline([[-180, 0], [-90, -64], [0, -85], [90, -64], [180, 0]], 0.8);
  for (let x = -140; x <= 140; x += 20) brush.line(x, -85 + sq(x) / 380, x * 1.2, -128 + sq(x) / 380);
  noLoop();
}
