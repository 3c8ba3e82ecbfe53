// A caption in ink.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#ffe4ec");
  brush.set("marker", "#301850", 2); letter(["ANIME", "EYE"], 86, brush.line);
  noLoop();
}
