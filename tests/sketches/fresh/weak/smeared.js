// Washes that ran into one another.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#efe2d2");
  brush.noStroke(); brush.bleed(0.45); brush.fill("#b08878", 110); brush.polygon([[-190, 0], [0, -100], [190, 0], [0, 90]]);
  brush.fill("#406890", 170); brush.circle(0, 0, 70); brush.bleed(0.1); brush.fill("#101018", 220); brush.circle(0, 0, 28);
  noLoop();
}
