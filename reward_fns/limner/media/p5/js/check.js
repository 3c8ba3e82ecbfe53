// The start-up check: a red stroke through the middle of a white canvas.
function setup() {
  createCanvas(64, 64, WEBGL);
  brush.load();
  background(255);
  brush.set("pen", "#ff0000", 12);
  for (let y = -4; y <= 4; y++) brush.line(-20, y, 20, y);
  noLoop();
}
