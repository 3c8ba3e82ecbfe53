// Torn horizontal strips, with a halftone iris and fringed lashes.
const [DEEP, IRIS, GLOW] = ["#14346e", "#2f6fc4", "#9cc8f4"], GX = 0, GY = 0, OPEN = 1;
const poly = pts => { beginShape(); pts.forEach(p => vertex(p[0], p[1])); endShape(CLOSE); };
const span = (a, b, n, f) => Array.from({ length: n + 1 }, (_, i) => f(a + ((b - a) * i) / n, i));
const edge = (f, x0, x1) => span(x0, x1, 40, x => [x, f(x) + random(-4, 4)]);
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#e8dcc4"); noStroke();
  ["#3d5a6c", "#e9b44c", "#d8cfc0", "#b6465f", "#7c9a6a", "#e08a5a"].forEach((c, i) => { for (const [tone, d] of [["#fbf8f0", -5], [c, 0]]) { fill(tone); poly([...edge(x => -260 + i * 88 + d + x * (i % 2 ? 0.08 : -0.06), -260, 260), [260, 260], [-260, 260]]); } });
  fill(30, 150); for (let x = -250; x < 20; x += 10) for (let y = 150; y < 256; y += 10) circle(x, y, 2 + (y - 150) / 22);
  const up = x => 10 - 96 * OPEN * cos(x * 0.46), down = x => 10 + 86 * cos(x * 0.46), hold = ([x, y]) => [x, constrain(y, up(x), down(x))];
  fill(0, 70); poly([...edge(up, -190, 200), ...edge(x => down(x) + 10, 200, -190)]); fill("#f8f3e4"); poly([...edge(up, -195, 195), ...edge(down, 195, -195)]);
  fill(150); for (let y = 0; y < 60; y += 10) for (let x = -140; x < 130; x += 24) rect(x, y, random(10, 20), 2);
  const scrap = r => poly(span(0, 350, 30, a => hold([GX + (r + random(-4, 4)) * cos(a), 4 + GY + (r + random(-4, 4)) * sin(a)])));
  fill(255); scrap(83); fill(IRIS); scrap(77);
  fill(DEEP); for (let x = -70; x <= 70; x += 10) for (let y = -70; y <= 70; y += 10) if (mag(x, y) < 72 && 4 + GY + y > up(GX + x)) circle(GX + x, 4 + GY + y, mag(x, y) / 10);
  fill("#1a1616"); scrap(31); fill(255); triangle(GX - 30, GY - 6, GX - 8, GY - 22, GX - 6, GY + 2);
  fill("#1a1616"); poly([...edge(x => up(x) - 20, -200, 200), ...edge(up, 200, -200)]); for (let x = -160; x <= 160; x += 27) quad(x - 7, up(x) - 10, x + 7, up(x) - 10, x * 1.2 + 4, up(x) - random(56, 74), x * 1.2 - 4, up(x) - 58);
  fill("#50342a"); poly([...edge(x => -196 + sq(x) / 900, -170, 170), ...edge(x => -174 + sq(x) / 1100, 170, -170)]);
}
