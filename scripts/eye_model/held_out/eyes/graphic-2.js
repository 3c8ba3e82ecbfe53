// A constructivist poster with a beam and a segmented iris.
const [DEEP, IRIS, GLOW] = ["#14346e", "#2f6fc4", "#9cc8f4"], GX = 0, GY = 0, OPEN = 1;
const poly = pts => { beginShape(); pts.forEach(p => vertex(p[0], p[1])); endShape(CLOSE); };
const span = (a, b, n, f) => Array.from({ length: n + 1 }, (_, i) => f(a + ((b - a) * i) / n, i));
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#efe3c8"); noStroke(); fill("#cc2a1e"); poly([[-256, -256], [60, -256], [-256, 200]]); fill("#181614"); poly([[256, 60], [256, 256], [-40, 256]]); fill("#e0a820"); quad(256, -220, 256, -160, 60, -60, 50, -80);
  const up = x => 8 - 98 * OPEN * cos(x * 0.46), down = x => 8 + 88 * cos(x * 0.46), hold = ([x, y]) => [x, constrain(y, up(x), down(x))];
  const pie = (r, a0, a1) => poly([[GX, GY + 4], ...span(a0, a1, 24, a => [GX + r * cos(a), GY + 4 + r * sin(a)])].map(hold));
  fill("#181614"); poly([...span(-195, 195, 30, x => [x * 1.14, up(x) - 28 * cos(x * 0.46)]), ...span(195, -195, 30, x => [x * 1.14, down(x) + 11 * cos(x * 0.46)])]);
  for (let x = -140; x <= 140; x += 40) quad(x - 10, up(x) - 10, x + 10, up(x) - 10, x * 1.26 + 8, up(x) - 78, x * 1.26 - 8, up(x) - 78);
  for (let x = -80; x <= 80; x += 40) triangle(x - 9, down(x) + 4, x + 9, down(x) + 4, x * 1.15, down(x) + 42);
  fill("#fbf5e4"); poly([...span(-195, 195, 30, x => [x, up(x)]), ...span(195, -195, 30, x => [x, down(x)])]);
  for (let i = 0; i < 8; i++) { fill(i % 2 ? IRIS : DEEP); pie(80, i * 45, i * 45 + 45); }
  fill("#181614"); pie(33, 0, 360); fill("#fbf5e4"); circle(GX + 20, GY - 12, 22);
  fill("#181614"); quad(-170, -186, 150, -224, 154, -200, -166, -168);
}
