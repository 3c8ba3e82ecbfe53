// Every wash on the same spot.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#e8d8c0");
  brush.noStroke(); brush.bleed(0.4);
  [["#805040", 150], ["#406080", 110], ["#302020", 60]].forEach(([c, r]) => { brush.fill(c, 130); brush.circle(random(-25, 25), random(-25, 25), r); });
  brush.noFill(); brush.set("charcoal", "#302020", 2); brush.spline([[-180, -20], [0, -120], [180, -20]], 0.6);
  noLoop();
}
