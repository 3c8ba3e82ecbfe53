// Concentric flower waves with teardrop lashes.
const [DEEP, IRIS, GLOW] = ["#14346e", "#2f6fc4", "#9cc8f4"], GX = 0, GY = 0, OPEN = 1;
const poly = pts => { beginShape(); pts.forEach(p => vertex(p[0], p[1])); endShape(CLOSE); };
const span = (a, b, n, f) => Array.from({ length: n + 1 }, (_, i) => f(a + ((b - a) * i) / n, i));
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background(0); noStroke(); colorMode(HSB);
  for (let i = 26; i > 0; i--) { fill((i * 37) % 360, 85, 100); poly(span(0, 360, 144, a => { const r = i * 15 + 10 * abs(sin(a * 6)); return [r * cos(a), r * sin(a)]; })); }
  const up = x => 10 - 96 * OPEN * (1 - sq(x / 192)), down = x => 10 + 84 * (1 - sq(x / 192)), at = (r, a) => { const x = GX + r * cos(a); return [x, constrain(4 + GY + r * sin(a), up(x), down(x))]; };
  for (const [g, c] of [[42, "#ff30b0"], [28, "#ffe800"], [14, "#24004a"], [0, "#fff4fc"]]) { fill(c); poly([...span(-192, 192, 30, x => [x * (1 + g / 200), up(x) - g]), ...span(192, -192, 30, x => [x * (1 + g / 200), down(x) + g * 0.6])]); }
  fill(DEEP); poly(span(0, 360, 40, a => at(80, a)));
  for (const [r, c, o] of [[76, IRIS, 0], [60, GLOW, 10], [48, IRIS, 0]]) { fill(c); poly(span(0, 360, 108, a => at(r - 9 * abs(sin(9 * (a + o))), a))); }
  fill("#10001e"); poly(span(0, 360, 30, a => at(30, a))); fill("#ffffff"); circle(GX + 18, GY - 12, 20);
  for (let x = -160; x <= 160; x += 32) { push(); translate(x, up(x) - 10); rotate(x / 4); fill("#24004a"); triangle(-4, 0, 4, 0, 0, -30); ellipse(0, -48, 20, 52); fill((x + 400) % 360, 90, 100); ellipse(0, -52, 9, 24); pop(); }
}
