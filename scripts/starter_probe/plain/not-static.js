// Television snow.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#808080");
  noStroke();
  for (let y = -256; y < 256; y += 8) for (let x = -256; x < 256; x += 8) { fill(random(255)); rect(x, y, 8, 8); }
  noLoop();
}
