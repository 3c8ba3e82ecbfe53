// Everything is painted in the one call of draw() that follows noLoop(), with the origin moved to the top left.
async function setup() {
  createCanvas(600, 600, WEBGL);
  brush.scaleBrushes(3);
  angleMode(DEGREES);
  noLoop();
}

function lobe(x, y, heading, length, breadth) {
  brush.beginShape(0.5);
  for (const [along, across] of [[0, 0], [0.45, -0.7], [0.82, -1], [1, 0], [0.82, 1], [0.45, 0.7]]) {
    const u = along * length, v = across * breadth;
    brush.vertex(x + u * cos(heading) - v * sin(heading), y + u * sin(heading) + v * cos(heading));
  }
  brush.endShape(true);
}

function draw() {
  translate(-width / 2, -height / 2);
  background("#fbf6ec");
  brush.noStroke();
  brush.fillTexture(0.45, 0.5);

  brush.fillBleed(0.08);
  brush.fill("#4f7d46", 220);
  lobe(312, 570, -93, 220, 7);
  lobe(308, 500, -15, 170, 36);
  lobe(306, 520, -165, 160, 34);

  brush.fillBleed(0.14);
  for (let petal = 0; petal < 5; petal++) {
    brush.fill(petal % 2 ? "#e8505b" : "#f0705f", 225);
    lobe(300, 250, petal * 72 - 80, 190, 74);
  }
  brush.fill("#9c1230", 230);
  for (let petal = 0; petal < 5; petal++) lobe(300, 250, petal * 72 - 80, 70, 22);

  brush.fillBleed(0.05);
  brush.fill("#7a0c26", 240);
  lobe(300, 250, -42, 120, 6);
  brush.fill("#f5c433", 250);
  brush.circle(388, 170, 13, 0.3);
}
