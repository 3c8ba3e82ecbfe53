// A pale watercolour eye among flowing hair and lilies.
const [DEEP, IRIS, GLOW] = ["#14346e", "#2f6fc4", "#9cc8f4"], GX = 0, GY = 0, OPEN = 1;
const poly = pts => { beginShape(); pts.forEach(p => vertex(p[0], p[1])); endShape(CLOSE); };
const span = (a, b, n, f) => Array.from({ length: n + 1 }, (_, i) => f(a + ((b - a) * i) / n, i));
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#f0e4c8"); brush.noStroke(); brush.bleed(0.2);
  brush.fill("#d8b070", 70); brush.circle(0, 0, 220); brush.fill("#a8b890", 80); brush.circle(-220, 210, 110); brush.circle(220, 210, 110);
  const up = x => 10 - 92 * OPEN * (1 - sq(x / 185)), down = x => 10 + 72 * (1 - sq(x / 185));
  const disc = r => span(0, 340, 17, a => [GX + r * cos(a), constrain(GY + r * sin(a), up(GX + r * cos(a)), down(GX + r * cos(a)))]);
  brush.noFill(); brush.reBlend(); noStroke(); fill("#fcf8ec"); poly([...span(-185, 185, 30, x => [x, up(x)]), ...span(185, -185, 30, x => [x, down(x)])]);
  brush.bleed(0.03); brush.fill(IRIS, 190); brush.polygon(disc(74)); brush.fill(DEEP, 110); brush.polygon(disc(72)); brush.fill(GLOW, 130); brush.polygon(disc(50)); brush.noFill(); brush.reBlend();
  fill("#2a201c"); poly(disc(29)); fill(255); ellipse(GX + 18, GY - 14, 18, 14);
  brush.set("2B", "#4a3220", 3); for (let k = 0; k < 4; k++) brush.spline(span(-185, 185, 8, x => [x, up(x) - k * 2.5]), 0.8);
  brush.set("pen", "#4a3220", 2); brush.spline(span(-185, 185, 8, x => [x, down(x)]), 0.8); brush.spline(span(-160, 160, 8, x => [x, -22 - 100 * (1 - sq(x / 185))]), 0.8);
  for (let x = -160; x <= 175; x += 12) brush.spline([[x, up(x)], [x * 1.06 + 6, up(x) - 26], [x * 1.16 + 22, up(x) - 44]], 0.9);
  for (let x = -120; x <= 150; x += 20) brush.line(x, down(x), x * 1.08, down(x) + 18);
  brush.set("pen", "#a8802c", 2.5); for (let k = 0; k < 9; k++) brush.spline(span(-270, 270, 12, x => [x, -170 - k * 9 + 26 * sin(x * 0.9 + k * 7)]), 0.9);
  for (const s of [-1, 1]) for (const [cx, cy] of [[90, 175], [195, 130]]) brush.spline(span(0, 700, 30, a => [s * (cx + (46 - a / 17) * cos(a)), cy + (46 - a / 17) * sin(a)]), 0.9);
}
