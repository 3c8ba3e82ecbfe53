// A painted eye on a pale screen, with data blocks and colour fringes.
const [DEEP, IRIS, GLOW] = ["#14346e", "#2f6fc4", "#9cc8f4"], GX = 0, GY = 0, OPEN = 1;
const poly = pts => { beginShape(); pts.forEach(p => vertex(p[0], p[1])); endShape(CLOSE); };
const span = (a, b, n, f) => Array.from({ length: n + 1 }, (_, i) => f(a + ((b - a) * i) / n, i));
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#b8b4c8"); noStroke();
  for (let i = 0; i < 60; i++) { fill(random(["#ff00a070", "#00e0e070", "#20203090", "#f0f06070"])); rect(floor(random(-8, 8)) * 32, floor(random(-32, 32)) * 8, 32 * ceil(random(5)), 8 * ceil(random(3))); }
  const up = x => 14 - 102 * OPEN * (1 - sq(x / 196)), down = x => 14 + 80 * (1 - sq(x / 196)), hold = ([x, y]) => [x, constrain(y, up(x), down(x))];
  const lens = d => poly([...span(-196, 196, 30, x => [x + d, up(x)]), ...span(196, -196, 30, x => [x + d, down(x)])]), disc = (d, r) => poly(span(0, 360, 36, a => hold([GX + d + r * cos(a), 4 + GY + r * sin(a)])));
  fill("#ff0060"); lens(-15); fill("#00e8ff"); lens(15); fill("#f6f6fa"); lens(0);
  fill("#ff0060a0"); disc(-9, 77); fill("#00e8ffa0"); disc(9, 77); fill(DEEP); disc(0, 77); fill(IRIS); disc(0, 68);
  fill(GLOW); for (let a = 0; a < 360; a += 12) poly([[32, a - 3], [random(50, 68), a], [32, a + 3]].map(([r, t]) => hold([GX + r * cos(t), 4 + GY + r * sin(t)])));
  fill(8); disc(0, 31); fill(255); rect(GX - 26, GY - 16, 18, 18);
  for (const [c, d] of [["#ff0060", -8], ["#00e8ff", 8], ["#101018", 0]]) { fill(c); for (let x = -200; x < 200; x += 8) rect(x + d, up(x) - 16, 8, 18); for (let x = -160; x <= 160; x += 32) for (let s = 0; s < 7; s++) rect(x + d + (s * x) / 30, up(x) - 22 - s * 7, 9 - s, 7); rect(-150 + d, -190, 190, 14); rect(10 + d, -178, 160, 12); }
  for (const y of [-30, 38, 62]) { fill("#f6f6fa"); rect(GX - 110, y, 90, 5); fill(IRIS); rect(GX + 20, y, 100, 5); }
  fill(0, 50); for (let y = -256; y < 256; y += 6) rect(-256, y, 512, 2);
}
