// Half of the eye is off the canvas.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#f4e4d4");
  noStroke(); fill(255); ellipse(-240, -150, 360, 170); fill("#8050b0"); circle(-240, -150, 140); fill(0); circle(-240, -150, 56);
  brush.set("pen", "#201018", 3);
  for (let x = -250; x < -80; x += 20) brush.line(x, -234 + sq(x + 240) / 480, x + 14, -266 + sq(x + 240) / 480);
  noLoop();
}
