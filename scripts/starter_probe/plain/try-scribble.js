// Lashes go everywhere.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#f6f0e4");
  noStroke(); fill(255); ellipse(0, 0, 340, 170); fill(70, 110, 190); circle(0, 0, 130); fill(0); circle(0, 0, 50);
  brush.set("2B", "#181010", 2);
  for (let i = 0; i < 60; i++) brush.line(random(-190, 190), random(-110, 40), random(-230, 230), random(-200, 160));
  noLoop();
}
