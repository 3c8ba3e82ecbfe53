// A teal eye glancing aside, with stars in it.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#fdeee4");
  noStroke(); fill("#f6cdc0"); ellipse(0, -30, 430, 230, 48); fill(255); ellipse(0, 30, 370, 220, 48);
  fill("#083848"); ellipse(-36, 26, 176, 216, 48); fill("#14a0b0"); ellipse(-36, 44, 154, 168, 48); fill("#a8fff0"); ellipse(-36, 92, 104, 66, 48); fill("#041820"); ellipse(-36, 16, 62, 88);
  fill(255); ellipse(-76, -22, 52, 58); quad(10, 40, 17, 60, 10, 80, 3, 60); quad(-10, 60, 10, 53, 30, 60, 10, 67);
  fill("#1c1424"); beginShape(); vertex(-200, 40); bezierVertex(-170, -140, 160, -150, 214, 20); bezierVertex(140, -106, -140, -106, -200, 40); endShape();
  for (const x of [-150, -110, 90, 135, 172]) triangle(x - 16, -88 + sq(x) / 400, x + 16, -88 + sq(x) / 400, x * 1.32, -136 + sq(x) / 400);
  brush.set("pen", "#44283a", 4); brush.spline([[-110, 120], [-20, 142], [90, 128]], 0.9); brush.spline([[-150, -170], [0, -206], [170, -176]], 0.9);
  noLoop();
}
