// A rough two-block print, black over vermilion.
const [DEEP, IRIS, GLOW] = ["#14346e", "#2f6fc4", "#9cc8f4"], GX = 0, GY = 0, OPEN = 1;
const poly = pts => { beginShape(); pts.forEach(p => vertex(p[0], p[1])); endShape(CLOSE); };
const span = (a, b, n, f) => Array.from({ length: n + 1 }, (_, i) => f(a + ((b - a) * i) / n, i));
const INK = "#161212", PAPER = "#eadfc4", chip = (x, y, a, l, w) => { push(); translate(x, y); rotate(a); quad(0, 0, l * 0.3, -w, l, 0, l * 0.35, w); pop(); };
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background(PAPER); noStroke(); fill("#b83a22"); rect(-240, -240, 480, 480); fill(INK); rect(-240, 110, 480, 130); rect(-240, -240, 480, 60);
  fill(PAPER); for (let i = 0; i < 260; i++) chip(random(-250, 220), random(-240, 240), random(-25, -10), random(20, 60), random(0.8, 3));
  const up = x => 10 - 96 * OPEN * (1 - sq(x / 194)), down = x => 10 + 80 * (1 - sq(x / 194)), at = (r, a) => { const x = GX + r * cos(a); return [x, constrain(2 + GY + r * sin(a), up(x), down(x))]; };
  fill(INK); poly([...span(-194, 194, 12, x => [x * 1.14, up(x) - 30 + random(-3, 3)]), ...span(194, -194, 12, x => [x * 1.14, down(x) + 16 + random(-3, 3)])]);
  for (let x = -170; x <= 170; x += 28) chip(x, up(x) - 8, -90 + x / 4, 84, 9); for (let x = -180; x < 170; x += 14) chip(x, -140 - 36 * cos(x / 2), -35, 50, 6);
  fill(PAPER); poly([...span(-194, 194, 14, x => [x, up(x)]), ...span(194, -194, 14, x => [x, down(x)])]);
  fill(INK); poly(span(0, 360, 18, a => at(80, a))); fill(IRIS); poly(span(0, 360, 18, a => at(70, a)));
  fill(PAPER); for (let a = 10; a < 180; a += 16) poly([at(40, a), at(64, a - 2), at(64, a + 2)]); fill(INK); for (let a = 180; a < 360; a += 12) poly([at(30, a), at(72, a - 3), at(72, a + 3)]); poly(span(0, 360, 12, a => at(33, a)));
  fill(PAPER); quad(GX - 26, GY - 8, GX - 12, GY - 22, GX - 2, GY - 8, GX - 14, GY + 2);
}
