// One word, ruled.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#fafafa");
  stroke(10); strokeWeight(16); letter(["EYE"], 140, line);
  noLoop();
}
