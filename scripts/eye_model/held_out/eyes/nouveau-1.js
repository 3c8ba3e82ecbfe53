// A stained-glass arch with leaded petals.
const [DEEP, IRIS, GLOW] = ["#14346e", "#2f6fc4", "#9cc8f4"], GX = 0, GY = 0, OPEN = 1;
const poly = pts => { beginShape(); pts.forEach(p => vertex(p[0], p[1])); endShape(CLOSE); };
const span = (a, b, n, f) => Array.from({ length: n + 1 }, (_, i) => f(a + ((b - a) * i) / n, i));
const scroll = (x, y, r, s) => span(0, 620, 30, a => [x + s * r * (1 - a / 700) * cos(a), y + r * (1 - a / 700) * sin(a)]);
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#e6d6ae"); brush.bleed(0.05);
  for (let a = 180; a <= 360; a += 20) { brush.fill(["#b8c4a0", "#dcb48c", "#c8a850"][(a / 20) % 3], 150); brush.set("pen", "#6a5020", 2); brush.polygon([[170, a - 9], [250, a - 8], [290, a], [250, a + 8], [170, a + 9]].map(([r, t]) => [r * cos(t), 20 + r * sin(t)])); }
  brush.noFill(); brush.reBlend(); noStroke();
  const up = x => 22 - 90 * OPEN * cos(x / 2), down = x => 22 + 70 * cos(x / 2), hold = ([x, y]) => [x, constrain(y, up(x), down(x))], at = (r, a) => hold([GX * 0.9 + r * cos(a), 12 + GY + r * sin(a)]);
  fill("#d0a878"); poly([...span(-180, 180, 24, x => [x, 18 - 128 * cos(x / 2)]), ...span(180, -180, 24, x => [x, up(x)])]);
  fill("#faf3de"); poly([...span(-180, 180, 24, x => [x, up(x)]), ...span(180, -180, 24, x => [x, down(x)])]);
  fill("#b08c34"); poly(span(0, 360, 36, a => at(76, a))); fill(DEEP); poly(span(0, 360, 36, a => at(71, a)));
  for (let a = 0; a < 360; a += 24) { fill(a % 48 ? IRIS : GLOW); poly([at(28, a), at(54, a - 11), at(70, a), at(54, a + 11)]); }
  fill("#221810"); poly(span(0, 360, 24, a => at(28, a))); poly([...span(-186, 196, 24, x => [x, up(x) - 2 - 11 * cos(x / 2.2)]), ...span(180, -180, 24, x => [x, up(x)])]); fill("#fffbe8"); circle(GX * 0.9 + 15, GY, 15);
  brush.set("pen", "#382414", 3); brush.spline(span(-180, 180, 8, x => [x, down(x)]), 0.8);
  for (let x = -150; x <= 160; x += 22) { const s = x < 0 ? -1 : 1, y = up(x) - 8; brush.spline([[x, y], [x + s * 6, y - 28], [x + s * 24, y - 48], [x + s * 36, y - 42], [x + s * 30, y - 33]], 0.9); }
  brush.set("pen", "#8c6c24", 3.5); for (const s of [-1, 1]) { brush.spline(scroll(s * 70, 170, 52, s), 0.9); brush.spline(scroll(s * 190, 150, 56, -s), 0.9); }
}
