// Contour lines that follow the lids, cross-hatched in the corners.
const [DEEP, IRIS, GLOW] = ["#14346e", "#2f6fc4", "#9cc8f4"], GX = 0, GY = 0, OPEN = 1;
const poly = pts => { beginShape(); pts.forEach(p => vertex(p[0], p[1])); endShape(CLOSE); };
const span = (a, b, n, f) => Array.from({ length: n + 1 }, (_, i) => f(a + ((b - a) * i) / n, i));
const INK = "#1a1410";
const band = (f, w, x0, x1) => poly([...span(x0, x1, 24, x => [x, f(x) + random(-0.8, 0.8)]), ...span(x1, x0, 24, (x, i) => [x, f(x) + w * (0.15 + sin(i * 7.5))])]);
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#f0e4c6"); noStroke(); fill(INK);
  const bell = x => exp(-sq(x / 150)), k = x => cos(x * 0.46), up = x => 12 - 94 * OPEN * k(x), down = x => 12 + 80 * k(x), at = (r, a) => { const x = GX + r * cos(a); return [x, constrain(4 + GY + r * sin(a), up(x), down(x))]; };
  for (let g = 0; g < 17; g++) { band(x => -30 - g * 14 - 120 * bell(x), random(3, 8), -262, 262); band(x => 40 + g * 14 + 80 * bell(x), random(3, 7), -262, 262); }
  band(x => -130 - 84 * bell(x), 30, -200, 210);
  band(x => up(x) - 20, 20, -206, 206); band(down, 9, -198, 198); for (let x = -165; x <= 165; x += 22) triangle(x - 7, up(x) - 10, x + 7, up(x) - 10, x * 1.22, up(x) - 62);
  poly(span(0, 360, 28, a => at(78, a))); fill(IRIS); for (let a = 0; a < 360; a += 15) poly([at(34, a), at(70, a - 5.5), at(70, a + 5.5)]);
  fill("#f0e4c6"); poly(span(0, 300, 5, a => [GX + 14 + 11 * cos(a), GY - 8 + 11 * sin(a)]));
  brush.set("pen", INK, 2); for (let x = 120; x < 185; x += 7) for (const s of [-1, 1]) if (abs(s * x - GX) > 84) brush.line(s * x, up(x), s * (x - 8), down(x));
}
