// A caption cut from a block.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#16120e");
  stroke("#eee2c6"); strokeWeight(8); letter(["WOODCUT", "HUMAN", "EYE"], 64, line);
  noLoop();
}
