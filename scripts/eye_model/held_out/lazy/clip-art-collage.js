// A sticker of an eye on paper squares, with dots over all.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load(); noStroke();
  background("#dccfb4");
  for (let i = 0; i < 30; i++) { push(); translate(random(-256, 256), random(-256, 256)); rotate(random(90)); fill(250); rect(-4, -4, 138, 98); fill(random(["#c8553c", "#3c7880", "#e0b84c", "#888"])); rect(0, 0, 130, 90); pop(); }
  stroke(0); strokeWeight(8); fill(255); ellipse(0, 0, 370, 190, 50); for (let a = 210; a <= 330; a += 20) line(185 * cos(a), 95 * sin(a), 230 * cos(a), 150 * sin(a));
  noStroke(); fill("#2a72d8"); circle(0, 0, 150); fill(0); circle(0, 0, 62); fill(255); circle(24, -24, 26);
  fill(0, 70); for (let x = -250; x < 256; x += 14) for (let y = -250; y < 256; y += 14) circle(x, y, 5);
}
