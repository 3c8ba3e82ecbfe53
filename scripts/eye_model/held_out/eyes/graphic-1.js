// A pop poster in pink, navy and mustard, with a crescent lid.
const [DEEP, IRIS, GLOW] = ["#14346e", "#2f6fc4", "#9cc8f4"], GX = 0, GY = 0, OPEN = 1;
const poly = pts => { beginShape(); pts.forEach(p => vertex(p[0], p[1])); endShape(CLOSE); };
const span = (a, b, n, f) => Array.from({ length: n + 1 }, (_, i) => f(a + ((b - a) * i) / n, i));
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#f4a6a0"); noStroke(); fill("#1c2850"); rect(-256, 170, 512, 86); fill("#e8b020"); circle(180, -170, 190); fill("#f8f0e0"); for (let i = 0; i < 3; i++) triangle(-240 + i * 50, 240, -215 + i * 50, 190, -190 + i * 50, 240);
  const up = x => 14 - 100 * OPEN * (1 - sq(x / 200)), down = x => 14 + 84 * (1 - sq(x / 200));
  const disc = r => poly(span(0, 360, 48, a => [GX + r * cos(a), constrain(4 + GY + r * sin(a), up(GX + r * cos(a)), down(GX + r * cos(a)))]));
  fill("#d8402c"); poly([...span(-200, 200, 30, x => [x * 1.06, 10 - 158 * (1 - sq(x / 200))]), ...span(200, -200, 30, x => [x * 1.06, down(x) * 1.25])]);
  fill("#f8f0e0"); poly([...span(-200, 200, 30, x => [x, up(x)]), ...span(200, -200, 30, x => [x, down(x)])]);
  fill(IRIS); disc(82); fill(GLOW); disc(62); fill(IRIS); disc(52); fill("#141a34"); disc(34); fill("#f8f0e0"); circle(GX - 24, GY - 14, 28);
  fill("#141a34"); poly([...span(-214, 214, 30, x => [x, 14 - (100 * OPEN + 28) * (1 - sq(x / 214))]), ...span(200, -200, 30, x => [x, up(x)])]);
  for (let x = -135; x <= 135; x += 45) triangle(x - 17, up(x - 17) - 8, x + 17, up(x + 17) - 8, x * 1.3, up(x) - 84);
  poly([...span(-170, 170, 20, x => [x, -222 + sq(x) / 520]), ...span(170, -170, 20, x => [x, -198 + sq(x) / 900])]);
}
