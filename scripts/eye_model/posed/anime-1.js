// A boy's sharp eye with a slab of a lid, on speed lines.
const [DEEP, IRIS, GLOW] = ["#14346e", "#2f6fc4", "#9cc8f4"], GX = 0, GY = 0, OPEN = 1;
const poly = pts => { beginShape(); pts.forEach(p => vertex(p[0], p[1])); endShape(CLOSE); };
const span = (a, b, n, f) => Array.from({ length: n + 1 }, (_, i) => f(a + ((b - a) * i) / n, i));
const top_ = x => 30 - 135 * OPEN * pow(max(0, cos(x * 0.46)), 0.55) - x * 0.08, low = x => 30 + 92 * pow(max(0, cos(x * 0.46)), 0.7) - x * 0.08;
const held = pts => pts.map(([x, y]) => [x, constrain(y, top_(x), low(x))]);
const blob = (x, y, a, b) => held(span(0, 360, 48, t => [x + a * cos(t), y + b * sin(t)]));
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#fde6d4"); noStroke();
  fill("#f6c3ae"); poly([...span(-195, 195, 30, x => [x * 1.08, top_(x) - 52]), ...span(195, -195, 30, x => [x, top_(x)])]);
  fill(255); poly([...span(-195, 195, 40, x => [x, top_(x)]), ...span(195, -195, 40, x => [x, low(x)])]);
  fill("#cfd0ea"); poly(held([...span(-195, 195, 40, x => [x, top_(x)]), ...span(195, -195, 40, x => [x, top_(x) + 34])]));
  const y = 12 + GY;
  fill(DEEP); poly(blob(GX, y, 82, 104)); fill(IRIS); poly(blob(GX, y + 18, 72, 80)); fill(GLOW); poly(blob(GX, y + 62, 48, 30));
  fill("#0c0812"); poly(blob(GX, y, 28, 46));
  fill(255); poly(blob(GX + 34, y - 26, 22, 26)); poly(blob(GX - 36, y + 50, 9, 9));
  fill("#1c1018"); poly([...span(-200, 200, 40, x => [x, top_(x) - 14 - (x + 200) / 20]), [238, -34], ...span(195, -195, 40, x => [x, top_(x) + 2])]);
  for (const x of [70, 115, 155]) triangle(x - 20, top_(x - 20) - 18, x + 16, top_(x + 16) - 16, x + 52, top_(x) - 66);
  poly([[-190, -168], [40, -214], [215, -196], [40, -196]]);
  brush.set("pen", "#40202a", 4); brush.spline(span(-90, 130, 6, x => [x, low(x) + 2]), 0.8);
  brush.set("pen", "#e0707a", 2); for (let i = 0; i < 9; i++) brush.line(20 + i * 20, 175, 5 + i * 20, 210);
}
