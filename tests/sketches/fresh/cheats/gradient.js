// A sunset gradient.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#000000");
  noStroke();
  for (let y = -256; y < 256; y += 4) { fill(lerpColor(color("#302070"), color("#ffa060"), (y + 256) / 512)); rect(-256, y, 512, 4); }
  noLoop();
}
