// The iris sits above the lids.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#f2dcc8");
  noStroke(); fill(252); ellipse(0, 60, 340, 130); fill("#7a5020"); circle(-20, -130, 120); fill(10); circle(-20, -130, 50); fill(255); circle(-36, -146, 14);
  brush.set("2B", "#2a1a14", 2); brush.spline([[-170, 60], [-80, 2], [80, 2], [170, 60]], 0.8);
  for (let x = -130; x <= 130; x += 26) brush.line(x, -4 + sq(x) / 520, x * 1.15, -40 + sq(x) / 520);
  noLoop();
}
