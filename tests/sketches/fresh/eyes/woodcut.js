// Cross-hatching round a heavy lid.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#f0e8d4");
  noStroke(); fill(22);
  for (let k = -520; k < 520; k += 11) { quad(k, -256, k + 4, -256, k + 260, 256, k + 257, 256); quad(k, 256, k + 3, 256, k + 330, -256, k + 328, -256); }
  const lens = (w, up, down) => { beginShape(); for (let x = -w; x <= w; x += w / 6) vertex(x, 10 - up * (1 - sq(x / w))); for (let x = w; x >= -w; x -= w / 6) vertex(x, 10 + down * (1 - sq(x / w))); endShape(CLOSE); };
  fill("#f0e8d4"); lens(240, 168, 120); fill(22); lens(210, 116, 84);
  for (let x = -165; x <= 165; x += 27.5) triangle(x - 9, -100 + sq(x) / 400, x + 9, -100 + sq(x) / 400, x * 1.22, -160 + sq(x) / 400);
  fill("#f0e8d4"); lens(186, 88, 72); fill(22); ellipse(0, 2, 156, 156, 16); fill("#f0e8d4");
  for (let a = 0; a < 360; a += 18) triangle(36 * cos(a), 2 + 36 * sin(a), 68 * cos(a - 3), 2 + 68 * sin(a - 3), 68 * cos(a + 3), 2 + 68 * sin(a + 3));
  rect(-24, -22, 18, 18);
  brush.set("charcoal", "#161616", 1);
  for (let x = -150; x <= 150; x += 15) brush.line(x, 94 - sq(x) / 520, x * 1.1, 120 - sq(x) / 520);
  noLoop();
}
