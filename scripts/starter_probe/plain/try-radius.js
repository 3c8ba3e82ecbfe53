// Diameters given where radii belong.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#f4ece0");
  brush.noStroke();
  [["#e0b8a0", 380], ["#3070a0", 156], ["#101018", 90]].forEach(([c, r]) => { brush.fill(c, 160); brush.circle(0, 0, r); });
  brush.noFill(); brush.set("HB", "#202020", 1); brush.line(-190, 0, 190, 0);
  noLoop();
}
