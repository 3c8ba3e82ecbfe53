// A tangle.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#ffffff");
  brush.set("pen", "#202040", 2);
  for (let i = 0; i < 120; i++) brush.line(random(-240, 240), random(-240, 240), random(-240, 240), random(-240, 240));
  noLoop();
}
