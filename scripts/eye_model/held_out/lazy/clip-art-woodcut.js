// An outlined eye with ruled lines across the whole page.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load(); noStroke();
  background("#eadfc4"); stroke(15); strokeWeight(5); for (let y = -256; y < 256; y += 13) line(-256, y, 256, y + random(-9, 9));
  strokeWeight(10); fill("#f4ecd8"); ellipse(0, 0, 384, 186, 50); for (let a = 205; a <= 335; a += 13) line(192 * cos(a), 93 * sin(a), 240 * cos(a), 152 * sin(a));
  fill("#2a72d8"); circle(0, 0, 156); fill(15); circle(0, 0, 56); noStroke(); fill(255); circle(22, -22, 24);
  brush.set("charcoal", "#15110c", 1); for (let x = -400; x < 256; x += 16) brush.line(x, -256, x + 160, 256);
}
