// White-line engraving on an indigo block, with carved waves.
const [DEEP, IRIS, GLOW] = ["#14346e", "#2f6fc4", "#9cc8f4"], GX = 0, GY = 0, OPEN = 1;
const poly = pts => { beginShape(); pts.forEach(p => vertex(p[0], p[1])); endShape(CLOSE); };
const span = (a, b, n, f) => Array.from({ length: n + 1 }, (_, i) => f(a + ((b - a) * i) / n, i));
const INK = "#141c34", PAPER = "#f0e8d2";
const groove = (x0, x1, f, w) => poly([...span(x0, x1, 20, x => [x, f(x)]), ...span(x1, x0, 20, (x, i) => [x, f(x) + w * sin(i * 9)])]);
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background(INK); noStroke(); fill(PAPER);
  for (let y = -250; y < 260; y += 13) for (let x = -290 + random(40); x < 256; x += 110) groove(x, x + random(70, 104), u => y + 9 * sin(u * 2), random(2, 5));
  const up = x => 18 - 98 * OPEN * cos(x * 0.46), down = x => 18 + 78 * cos(x * 0.46), hold = ([x, y]) => [x, constrain(y, up(x), down(x))];
  fill(INK); poly([...span(-195, 195, 20, x => [x * 1.18, 10 - 190 * cos(x * 0.44)]), ...span(195, -195, 20, x => [x * 1.18, down(x) + 46])]);
  fill(PAPER); poly([...span(-195, 195, 20, x => [x, up(x)]), ...span(195, -195, 20, x => [x, down(x)])]);
  for (let x = -165; x <= 165; x += 17) triangle(x - 4, up(x) - 14, x + 4, up(x) - 14, x * 1.22, up(x) - 66);
  for (let x = -140; x <= 140; x += 20) triangle(x - 3, down(x) + 10, x + 3, down(x) + 10, x * 1.1, down(x) + 34);
  groove(-170, 170, x => -110 - 56 * cos(x / 2), 12);
  [80, 73, 62, 57, 47, 42, 32].forEach((r, i) => { fill(i % 2 ? IRIS : INK); poly(span(0, 360, 30, a => hold([GX + r * cos(a) + random(-1, 1), 8 + GY + r * sin(a)]))); });
  fill(PAPER); ellipse(GX + 18, GY - 8, 22, 22, 7);
  brush.set("charcoal", INK, 0.8); for (let x = -170; x <= 170; x += 8) if (abs(x - GX) > 86) brush.line(x, up(x), x, min(down(x), up(x) + 18));
}
