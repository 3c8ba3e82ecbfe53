// Two arcs and a disc, in a frame of gold circles.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load(); noStroke();
  background("#efe2bc"); noFill(); stroke("#a8842c"); strokeWeight(3);
  for (let a = 0; a < 360; a += 12) circle(225 * cos(a), 225 * sin(a), 90);
  for (let x = -256; x < 256; x += 32) bezier(x, 256, x + 90, 150, x - 90, 120, x + 20, 60);
  stroke("#3a2a14"); strokeWeight(5); fill("#fffaf0"); arc(0, 110, 440, 440, 210, 330, OPEN, 40); arc(0, -110, 440, 440, 30, 150, OPEN, 40);
  noStroke(); fill("#2a72d8"); circle(0, 0, 160); fill(10); circle(0, 0, 66); fill(255); circle(-22, -22, 24);
  brush.set("pen", "#3a2a14", 4); for (let a = 225; a <= 315; a += 10) brush.line(220 * cos(a), 110 + 220 * sin(a), 270 * cos(a), 110 + 270 * sin(a));
}
