// Painted in setup() alone, around the centre.
function pear(x, y, size) {
  brush.beginShape(0.7);
  const outline = [[0, -1.25], [0.3, -1.05], [0.42, -0.45], [0.8, 0.2], [0.7, 0.8], [0, 1]];
  for (const [u, v] of outline) brush.vertex(x + u * size, y + v * size);
  for (const [u, v] of outline.slice(1, -1).reverse()) brush.vertex(x - u * size, y + v * size);
  brush.endShape(true);
}

function setup() {
  createCanvas(600, 600, WEBGL);
  background("#fdfaf2");
  brush.scaleBrushes(3);
  brush.noStroke();
  brush.fillBleed(0.1);
  brush.fillTexture(0.5, 0.5);
  brush.fill("#8f9bb8", 120);
  brush.polygon([[-230, 165], [220, 150], [250, 200], [-200, 205]]);
  for (const [x, y, size, colour] of [[-105, 45, 135, "#b5c23f"], [115, 65, 118, "#e3b435"]]) {
    brush.noStroke();
    brush.fill(colour, 240);
    pear(x, y, size);
    brush.fill("#c9672e", 130);
    brush.circle(x + 0.3 * size, y + 0.4 * size, 0.36 * size, 0.3);
    brush.noFill();
    brush.set("charcoal", "#4a3120", 2);
    brush.line(x, y - 1.2 * size, x + 14, y - 1.55 * size);
  }
}
