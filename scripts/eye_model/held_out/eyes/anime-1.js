// A glittering eye with a star in it, under a fringe of hair.
const [DEEP, IRIS, GLOW] = ["#14346e", "#2f6fc4", "#9cc8f4"], GX = 0, GY = 0, OPEN = 1;
const poly = pts => { beginShape(); pts.forEach(p => vertex(p[0], p[1])); endShape(CLOSE); };
const span = (a, b, n, f) => Array.from({ length: n + 1 }, (_, i) => f(a + ((b - a) * i) / n, i));
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#ffeadf"); noStroke();
  const up = x => 36 - 140 * OPEN * sqrt(max(0, 1 - sq(x / 186))) + x * 0.06, down = x => 36 + 96 * sqrt(max(0, 1 - sq(x / 186))) + x * 0.06;
  const egg = (dy, a, b) => poly(span(0, 360, 44, t => { const x = GX + a * cos(t); return [x, constrain(16 + GY + dy + b * sin(t), up(x), down(x))]; }));
  brush.noStroke(); brush.bleed(0.3); brush.fill("#ff9aa8", 80); brush.circle(-90, 220, 100); brush.noFill(); brush.reBlend();
  fill("#fdfcff"); poly([...span(-186, 186, 40, x => [x, up(x)]), ...span(186, -186, 40, x => [x, down(x)])]);
  fill(DEEP); egg(0, 88, 112); fill(IRIS); egg(14, 78, 90); fill(GLOW); egg(66, 52, 34); fill(DEEP); egg(0, 44, 58); fill("#100818"); egg(0, 28, 40);
  fill(255); circle(GX - 38, GY - 14, 50); poly(span(0, 315, 7, (a, i) => [GX + 42 + (i % 2 ? 5 : 22) * cos(a), GY + 56 + (i % 2 ? 5 : 22) * sin(a)]));
  fill("#2a1420"); poly([[-236, -30], ...span(-170, 186, 36, x => [x, up(x) - 28 + x / 14]), ...span(186, -186, 40, x => [x, up(x) + 3])]);
  for (const x of [-150, -110, -60]) poly([[x + 22, up(x + 22) - 22], [x - 50, up(x) - 70], [x - 12, up(x - 12) - 16]]);
  fill("#7a5ac0"); for (let x = -256; x < 256; x += 70) triangle(x - 10, -256, x + 80, -256, x + 14, -170 + random(-20, 14));
  brush.set("pen", "#5a3040", 3); brush.spline(span(-120, 100, 6, x => [x, down(x) + 2]), 0.9); for (let x = -120; x < -30; x += 30) brush.line(x, down(x), x - 14, down(x) + 22);
}
