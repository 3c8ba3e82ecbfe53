// Washes under pencil lines, with noLoop() at the end of draw().
function setup() {
  createCanvas(600, 600, WEBGL);
  background("#faf7f0");
  brush.scaleBrushes(3);
}

function draw() {
  brush.noStroke();
  brush.fillTexture(0.55, 0.4);
  brush.fillBleed(0.25, "out");
  brush.fill("#f4c58a", 150);
  brush.circle(150, -140, 60, true);
  brush.fill("#4f8fc0", 190);
  brush.polygon([[-270, 130], [270, 125], [250, 240], [-250, 245]]);

  brush.fillBleed(0.06, "out");
  brush.fill("#d9534a", 235);
  brush.polygon([[-8, -220], [-8, 70], [-165, 70]]);
  brush.fill("#eab04b", 235);
  brush.polygon([[10, -180], [135, 70], [10, 70]]);
  brush.fill("#34405e", 245);
  brush.polygon([[-175, 92], [170, 92], [115, 150], [-125, 150]]);

  brush.noFill();
  brush.set("2B", "#2c2a33", 1.2);
  brush.line(0, -235, 0, 92);
  brush.set("cpencil", "#27597f", 1);
  for (let row = 0; row < 4; row++) {
    const y = 168 + row * 18, x = -190 + row * 45;
    brush.spline([[x, y], [x + 70, y - 7], [x + 140, y + 5], [x + 220, y - 3]], 0.6);
  }
  noLoop();
}
