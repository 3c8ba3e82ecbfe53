// The iris has slipped below a washed eye.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#f0d8c4");
  brush.noStroke(); brush.bleed(0.05); brush.fill("#ffffff", 255);
  const opening = [[-190, -50], [-100, -120], [0, -135], [100, -120], [190, -50], [100, 5], [0, 18], [-100, 5]];
  brush.polygon(opening); brush.fill("#6a4aa0", 220); brush.circle(-110, 140, 70); brush.fill("#101010", 255); brush.circle(-110, 140, 28);
  brush.noFill(); brush.set("2B", "#101010", 2); brush.polygon(opening);
  for (let x = -140; x <= 140; x += 28) brush.line(x, -132 + sq(x) / 520, x * 1.2, -175 + sq(x) / 520);
  noLoop();
}
