// A Bauhaus eye of arcs and bars, with a shutter for a lid.
const [DEEP, IRIS, GLOW] = ["#14346e", "#2f6fc4", "#9cc8f4"], GX = 0, GY = 0, OPEN = 1;
const poly = pts => { beginShape(); pts.forEach(p => vertex(p[0], p[1])); endShape(CLOSE); };
const span = (a, b, n, f) => Array.from({ length: n + 1 }, (_, i) => f(a + ((b - a) * i) / n, i));
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#1f3f8f"); noStroke();
  fill("#f4c430"); triangle(-256, 256, 256, 256, 256, -256); fill("#e23b2e"); rect(-256, -256, 150, 150); fill("#f6efe0"); for (let i = 0; i < 4; i++) rect(90, 160 + i * 22, 166, 11);
  const lens = (w, h) => [...span(-w, w, 30, x => [x, -h * (1 - sq(x / w))]), ...span(w, -w, 30, x => [x, h * (1 - sq(x / w))])];
  fill("#121212"); poly(lens(226, 118));
  for (let a = -48; a <= 48; a += 16) { push(); translate(0, 120); rotate(a); quad(-7, -220, 7, -220, 13, -292, -13, -292); pop(); }
  fill("#f6efe0"); poly(lens(192, 96));
  fill(IRIS); ellipse(GX, GY * 0.8, 160, 160, 50); fill(DEEP); arc(GX, GY * 0.8, 160, 160, 90, 270, CHORD, 40); fill(GLOW); ellipse(GX, GY * 0.8, 96, 96, 40); fill("#121212"); ellipse(GX, GY * 0.8, 68, 68, 40);
  fill("#f6efe0"); arc(GX, GY * 0.8, 68, 68, 270, 360, PIE);
  if (OPEN < 1) { fill("#e23b2e"); poly(span(-190, 190, 30, x => [x, min(-8, -96 * (1 - sq(x / 192)))])); fill("#121212"); rect(-192, -16, 384, 16); }
  brush.set("spray", "#f6efe0", 1.5); for (let y = -230; y < 256; y += 90) brush.line(-256, y, 256, y + 10);
}
