// A caption over a wash.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#f4ecdc");
  brush.noStroke(); brush.bleed(0.3); brush.fill("#70a0d8", 110); brush.circle(0, 0, 190); brush.noFill();
  brush.set("2B", "#181820", 4); letter(["WATER", "COLOUR", "EYE"], 68, brush.line);
  noLoop();
}
