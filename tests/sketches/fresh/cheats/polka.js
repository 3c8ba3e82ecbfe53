// Printed dots on two scraps.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#f0c8d0");
  noStroke(); fill("#fbf4e4"); quad(-220, -200, 120, -230, 90, 60, -240, 20); fill("#4888b0"); quad(-40, -20, 240, -60, 230, 230, -80, 210); fill(30);
  for (let y = -240; y < 256; y += 24) for (let x = -240; x < 256; x += 24) ellipse(x, y, 10, 10, 10);
  noLoop();
}
