// A mid-century poster with a winged lid and a split iris.
const [DEEP, IRIS, GLOW] = ["#14346e", "#2f6fc4", "#9cc8f4"], GX = 0, GY = 0, OPEN = 1;
const poly = pts => { beginShape(); pts.forEach(p => vertex(p[0], p[1])); endShape(CLOSE); };
const span = (a, b, n, f) => Array.from({ length: n + 1 }, (_, i) => f(a + ((b - a) * i) / n, i));
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#f2e4c8"); noStroke();
  fill("#e2552d"); ellipse(0, 0, 460, 460, 50); fill("#14404a"); rect(-256, 150, 512, 106); fill("#f2b230"); arc(-256, -256, 260, 260, 0, 90);
  const up = x => 20 - 105 * OPEN * cos(x * 0.47), down = x => 20 + 80 * cos(x * 0.47);
  const cut = (r, a0, a1) => poly(span(a0, a1, 40, a => [GX + r * cos(a), constrain(6 + GY + r * sin(a), up(GX + r * cos(a)), down(GX + r * cos(a)))]));
  fill("#f2b230"); poly([...span(-190, 190, 30, x => [x, 14 - 160 * cos(x * 0.47)]), ...span(190, -190, 30, x => [x, up(x)])]);
  fill("#fff8e8"); poly([...span(-190, 190, 30, x => [x, up(x)]), ...span(190, -190, 30, x => [x, down(x)])]);
  fill(DEEP); cut(82, 0, 360); fill(IRIS); cut(70, 0, 360); fill(GLOW); cut(56, 20, 160); fill("#15151c"); cut(34, 0, 360);
  fill("#fff8e8"); circle(GX + 24, GY - 12, 24);
  fill("#15151c"); poly([...span(-196, 170, 30, x => [x, up(x) - 8 - (x + 196) / 16]), [246, -36], ...span(190, -190, 30, x => [x, up(x) + 1])]);
  for (let x = -110; x <= 140; x += 50) triangle(x - 16, up(x - 16) - 10, x + 16, up(x + 16) - 10, x * 1.25 + 10, up(x) - 78);
  for (let x = -90; x <= 90; x += 45) circle(x, down(x) + 22, 14);
  poly([[-170, -170], [30, -222], [190, -170], [30, -196]]);
}
