// Melting op-art waves and a pinwheel iris.
const [DEEP, IRIS, GLOW] = ["#14346e", "#2f6fc4", "#9cc8f4"], GX = 0, GY = 0, OPEN = 1;
const poly = pts => { beginShape(); pts.forEach(p => vertex(p[0], p[1])); endShape(CLOSE); };
const span = (a, b, n, f) => Array.from({ length: n + 1 }, (_, i) => f(a + ((b - a) * i) / n, i));
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#2a0050"); noStroke();
  for (let r = 400; r > 60; r -= 14) { fill(["#ff5ac8", "#ffd400", "#ff6a00", "#5a10b0"][(r / 14 | 0) % 4]); poly(span(0, 360, 120, a => [(r + 16 * sin(a * 5 + r)) * cos(a), (r + 16 * sin(a * 5 + r)) * sin(a) * 0.9])); }
  const up = x => 14 - 104 * OPEN * pow(max(0, cos(x * 0.45)), 0.8), down = x => 14 + 80 * pow(max(0, cos(x * 0.45)), 0.8), hold = ([x, y]) => [x, constrain(y, up(x), down(x))];
  fill("#20e0c0"); poly([...span(-200, 200, 30, x => [x * 1.1, -140 * cos(x * 0.45)]), ...span(200, -200, 30, x => [x * 1.1, down(x) + 24])]);
  fill("#fff6d8"); poly([...span(-200, 200, 30, x => [x, up(x)]), ...span(200, -200, 30, x => [x, down(x)])]);
  for (let i = 0; i < 24; i++) { fill([IRIS, DEEP, IRIS, GLOW][i % 4]); poly([...span(0, 80, 8, r => [GX + r * cos(i * 15 + r), GY + 4 + r * sin(i * 15 + r)]), ...span(80, 0, 8, r => [GX + r * cos(i * 15 + 15 + r), GY + 4 + r * sin(i * 15 + 15 + r)])].map(hold)); }
  fill("#14002a"); poly(span(0, 360, 30, a => hold([GX + 31 * cos(a), GY + 4 + 31 * sin(a)]))); poly([...span(-204, 204, 30, x => [x, up(x) - 16]), ...span(200, -200, 30, x => [x, up(x)])]);
  fill(255); circle(GX + 16, GY - 10, 18);
  brush.set("marker", "#14002a", 3); for (let x = -170; x <= 170; x += 20) brush.spline([[x, up(x) - 8], [x * 1.1 + 8, up(x) - 34], [x * 1.16 - 4, up(x) - 56], [x * 1.28, up(x) - 76]], 0.9);
  brush.set("pen", "#14002a", 5); brush.spline(span(-200, 200, 10, x => [x, down(x)]), 0.8);
}
