// A cool, cat-like eye with fine streaks in the iris, at night.
const [DEEP, IRIS, GLOW] = ["#14346e", "#2f6fc4", "#9cc8f4"], GX = 0, GY = 0, OPEN = 1;
const poly = pts => { beginShape(); pts.forEach(p => vertex(p[0], p[1])); endShape(CLOSE); };
const span = (a, b, n, f) => Array.from({ length: n + 1 }, (_, i) => f(a + ((b - a) * i) / n, i));
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#e9d6dc"); brush.noStroke(); brush.bleed(0.35); brush.fill("#8a7ad0", 70); brush.rect(-256, -256, 512, 170); brush.noFill(); brush.reBlend(); noStroke();
  const k = x => pow(max(0, cos(x * 0.45)), 0.7), up = x => 24 - 112 * OPEN * k(x) - x * 0.13, down = x => 24 + 84 * k(x) - x * 0.13, hold = ([x, y]) => [x, constrain(y, up(x), down(x))];
  fill(255); poly([...span(-200, 200, 40, x => [x, up(x)]), ...span(200, -200, 40, x => [x, down(x)])]);
  for (let i = 0; i < 9; i++) { fill(lerpColor(color(i < 3 ? DEEP : IRIS), color(i < 3 ? IRIS : GLOW), i < 3 ? i / 3 : (i - 3) / 7)); poly(span(0, 360, 40, a => hold([GX + (80 - i * 4) * cos(a), 8 + GY + i * 7 + (98 - i * 8) * sin(a)]))); }
  fill(DEEP); for (let a = 0; a < 360; a += 15) poly([[30, a - 3], [70, a], [30, a + 3]].map(([r, t]) => hold([GX + r * cos(t), 8 + GY + 1.2 * r * sin(t)])));
  fill("#0e0a16"); poly(span(0, 360, 30, a => hold([GX + 22 * cos(a), 8 + GY + 46 * sin(a)])));
  fill(255); ellipse(GX + 36, GY - 14, 38, 30); circle(GX - 34, GY + 54, 14);
  fill("#181022"); poly([...span(-204, 180, 36, x => [x, up(x) - 6 - (x + 204) / 13]), [250, -70], [212, 6], ...span(196, -200, 40, x => [x, up(x) + 2])]);
  for (let x = 20; x < 180; x += 38) triangle(x - 16, up(x - 16) - 18, x + 14, up(x + 14) - 18, x + 46, up(x) - 72);
  poly([[-170, -140], [20, -200], [200, -206], [20, -188]]);
  brush.set("pen", "#3a2840", 3); brush.spline(span(-60, 180, 6, x => [x, down(x) + 1]), 0.9); brush.spline(span(-150, 60, 6, x => [x, -12 - 120 * k(x) - x * 0.13]), 0.9);
}
