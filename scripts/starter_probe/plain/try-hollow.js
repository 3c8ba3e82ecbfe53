// Only the shadow round an eye.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#f6e4d8");
  brush.noStroke(); brush.bleed(0.3);
  brush.fill("#c89080", 90); brush.polygon([[-210, 10], [-110, -110], [100, -120], [215, 0], [110, 100], [-100, 105]]);
  brush.fill("#8a5a60", 80); brush.polygon([[-160, -10], [-70, -80], [90, -80], [170, -10], [0, -30]]);
  noLoop();
}
