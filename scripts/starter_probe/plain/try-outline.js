// A faint pencil outline.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#faf8f2");
  brush.set("HB", "#404040", 1.2); brush.noFill();
  brush.spline([[-190, 0], [-90, -75], [90, -75], [190, 0]], 0.8); brush.spline([[-190, 0], [-90, 60], [90, 60], [190, 0]], 0.8);
  brush.circle(0, -6, 62); brush.circle(0, -6, 24);
  noLoop();
}
