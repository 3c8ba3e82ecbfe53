// Layers of see-through tissue under a coarse dot screen.
const [DEEP, IRIS, GLOW] = ["#14346e", "#2f6fc4", "#9cc8f4"], GX = 0, GY = 0, OPEN = 1;
const poly = pts => { beginShape(); pts.forEach(p => vertex(p[0], p[1])); endShape(CLOSE); };
const span = (a, b, n, f) => Array.from({ length: n + 1 }, (_, i) => f(a + ((b - a) * i) / n, i));
const rag = (x, y, a, b) => span(0, 345, 23, t => [x + a * cos(t) + random(-5, 5), y + b * sin(t) + random(-5, 5)]);
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#f3ecdc"); brush.noStroke(); brush.bleed(0.01);
  ["#e07a5f", "#81b29a", "#f2cc8f", "#6d8fc0", "#c97ba5", "#e9c46a"].forEach((c, i) => { brush.fill(c, 140); brush.polygon(rag(190 * cos(i * 60), 190 * sin(i * 60), 140, 100)); });
  brush.noFill(); brush.reBlend(); noStroke();
  fill("#33304a"); for (let x = -250; x < -60; x += 11) for (let y = 120; y < 256; y += 11) circle(x, y, 5);
  fill("#b3303a"); for (let x = 90; x < 256; x += 14) for (let y = -250; y < -150; y += 14) circle(x, y, 8);
  const up = x => 20 - 100 * OPEN * cos(x * 0.47), down = x => 20 + 76 * cos(x * 0.47), keep = pts => pts.map(([x, y]) => [x, constrain(y, up(x), down(x))]);
  fill("#fffdf6"); poly([...span(-190, 190, 36, x => [x, up(x) + random(-3, 3)]), ...span(190, -190, 36, x => [x, down(x) + random(-4, 4)])]);
  fill(IRIS); poly(keep(rag(GX, 8 + GY, 78, 78)));
  for (let i = 0; i < 22; i++) { const a = i * 49, r = random(42, 58); fill(i % 2 ? DEEP : GLOW); poly(keep(span(0, 270, 3, t => [GX + r * cos(a) + 15 * cos(t + a), 8 + GY + r * sin(a) + 11 * sin(t + a)]))); }
  fill("#18141c"); poly(keep(rag(GX, 8 + GY, 31, 31))); fill(255); rect(GX + 8, GY - 12, 18, 16);
  for (let x = -185; x < 190; x += 22) { push(); translate(x, up(x) - 5); rotate(x / 6 * OPEN + random(-8, 8)); fill(random(["#2a2230", "#40302a"])); rect(-16, -7, 32, 14); triangle(-6, 0, 6, 0, random(-4, 4), -random(40, 62)); pop(); }
  fill("#5a3a2c"); poly([...span(-170, 180, 16, x => [x, -150 - 40 * cos(x / 2) + random(-5, 5)]), ...span(180, -170, 16, x => [x, -136 - 28 * cos(x / 2) + random(-5, 5)])]);
}
