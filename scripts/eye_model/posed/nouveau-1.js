// A gilded medallion on deep green, with whiplash lashes.
const [DEEP, IRIS, GLOW] = ["#14346e", "#2f6fc4", "#9cc8f4"], GX = 0, GY = 0, OPEN = 1;
const poly = pts => { beginShape(); pts.forEach(p => vertex(p[0], p[1])); endShape(CLOSE); };
const span = (a, b, n, f) => Array.from({ length: n + 1 }, (_, i) => f(a + ((b - a) * i) / n, i));
function whip(x, y, a, len, turn) { return span(0, 1, 16, t => { x += (len / 16) * cos(a); y += (len / 16) * sin(a); a += turn * t * t; return [x, y]; }); }
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#23443c"); noStroke();
  fill("#c9a44c"); ellipse(0, 0, 486, 486, 50); fill("#e9d8b0"); ellipse(0, 0, 466, 466, 50);
  for (let a = 0; a < 360; a += 12) { fill(a % 24 ? "#9fb08a" : "#c98f78"); circle(216 * cos(a), 216 * sin(a), 22); }
  const up = x => 16 - 88 * OPEN * cos(x * 0.51) - x * 0.05, down = x => 16 + 66 * cos(x * 0.51) - x * 0.05;
  const disc = r => span(0, 345, 23, a => [GX * 0.9 + r * cos(a), constrain(4 + GY + r * sin(a), up(GX * 0.9 + r * cos(a)), down(GX * 0.9 + r * cos(a)))]);
  brush.noStroke(); brush.bleed(0.12); brush.fill("#b98a6a", 90); brush.polygon([[-170, 15], [-90, -95], [40, -120], [180, -10], [0, -20]]); brush.noFill(); brush.reBlend();
  fill("#fbf5e4"); poly([...span(-176, 176, 30, x => [x, up(x)]), ...span(176, -176, 30, x => [x, down(x)])]);
  fill(IRIS); poly(disc(70)); brush.bleed(0.04); brush.fill(GLOW, 110); brush.polygon(disc(48)); brush.noFill(); brush.reBlend();
  brush.set("pen", DEEP, 2); for (let a = 0; a < 24; a++) brush.line(...disc(36)[a], ...disc(68)[a]); brush.reDraw();
  fill("#20160f"); poly(disc(28)); fill("#fffbea"); circle(GX * 0.9 - 16, GY - 10, 16);
  fill("#3a2616"); poly([...span(-180, 190, 30, x => [x, up(x) - 3 - 10 * cos(x / 2.2)]), ...span(176, -176, 30, x => [x, up(x) + 1])]);
  brush.set("pen", "#3a2616", 3); brush.spline(span(-176, 176, 8, x => [x, down(x)]), 0.8);
  for (let x = -150; x <= 165; x += 21) brush.spline(whip(x, up(x) - 6, -90 + x / 3.5, 78, x < 0 ? -60 : 60), 0.9);
  brush.set("pen", "#a07c2c", 4); for (const s of [-1, 1]) { brush.spline(whip(s * 170, 14, 90 - s * 10, 250, s * 100), 0.9); brush.spline(whip(0, 180, -90 + s * 60, 130, s * 110), 0.9); }
  brush.spline([[-150, -110], [-40, -160], [80, -158], [165, -110]], 0.9);
}
