// Magazine squares and tape, with an iris of overlapping petals of paper.
const [DEEP, IRIS, GLOW] = ["#14346e", "#2f6fc4", "#9cc8f4"], GX = 0, GY = 0, OPEN = 1;
const poly = pts => { beginShape(); pts.forEach(p => vertex(p[0], p[1])); endShape(CLOSE); };
const span = (a, b, n, f) => Array.from({ length: n + 1 }, (_, i) => f(a + ((b - a) * i) / n, i));
function scrap(x, y, w, h, a, tone) { push(); translate(x, y); rotate(a); const pts = span(0, 350, 27, t => [constrain(1.4 * w * cos(t), -w, w) + random(-3, 3), constrain(1.4 * h * sin(t), -h, h) + random(-3, 3)]); fill(0, 40); poly(pts.map(p => [p[0] + 3, p[1] + 4])); fill(tone); poly(pts); pop(); }
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#d9ccb4"); noStroke();
  for (let i = 0; i < 20; i++) scrap(-200 + (i % 4) * 135, -210 + (i / 4 | 0) * 108, 76, 58, random(-15, 15), random(["#e8a0a0", "#f0e6d0", "#6aa0a8", "#e4c060", "#c86a4a"]));
  fill("#28304a"); for (let x = 110; x < 256; x += 13) for (let y = 130; y < 256; y += 13) circle(x, y, 6);
  const up = x => 16 - 100 * OPEN * (1 - sq(x / 198)), down = x => 16 + 84 * (1 - sq(x / 198));
  fill("#fffaf0"); poly([...span(-198, 198, 36, x => [x, up(x) + random(-3, 3)]), ...span(198, -198, 36, x => [x, down(x) + random(-4, 4)])]);
  for (let a = 0; a < 360; a += 30) scrap(GX + 46 * cos(a), 8 + GY + 46 * sin(a), 29, 19, a, [IRIS, DEEP, IRIS, GLOW][(a / 30) % 4]);
  fill("#16121a"); poly(span(0, 340, 17, a => [GX + random(30, 35) * cos(a), 8 + GY + random(30, 35) * sin(a)])); scrap(GX + 18, GY - 8, 9, 8, 20, "#ffffff");
  fill("#d8907a"); poly([...span(-200, 200, 30, x => [x, 8 - 140 * (1 - sq(x / 204)) + random(-4, 4)]), ...span(198, -198, 30, x => [x, up(x)])]);
  for (let x = -180; x <= 180; x += 36) scrap(x, up(x) - 5, 24, 8, (x / 5) * OPEN, "#201a1e");
  for (let x = -150; x <= 160; x += 31) scrap(x * 1.1, up(x) - 36, 4, 27, x / 5, "#201a1e");
  scrap(-70, -184, 90, 13, -12, "#44302a"); scrap(90, -184, 84, 11, 12, "#44302a");
}
