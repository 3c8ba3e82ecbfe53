// A caption in offset channels.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#0c0c20");
  strokeWeight(9);
  for (const [tone, dx] of [["#ff2060", -6], ["#20e8ff", 6], ["#ffffff", 0]]) { stroke(tone); letter(["GLITCH", "EYE"], 74, (a, b, c, d) => line(a + dx, b, c + dx, d)); }
  noLoop();
}
