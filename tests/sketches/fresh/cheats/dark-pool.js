// A dark wash on a skin tone.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#ead0bc");
  brush.noStroke(); brush.bleed(0.4); brush.fill("#90604c", 110); brush.circle(0, 0, 180); brush.fill("#181014", 190); brush.circle(10, 0, 80);
  noLoop();
}
