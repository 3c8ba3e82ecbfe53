// A peacock-feather eye in soft washes and gold line.
const [DEEP, IRIS, GLOW] = ["#14346e", "#2f6fc4", "#9cc8f4"], GX = 0, GY = 0, OPEN = 1;
const poly = pts => { beginShape(); pts.forEach(p => vertex(p[0], p[1])); endShape(CLOSE); };
const span = (a, b, n, f) => Array.from({ length: n + 1 }, (_, i) => f(a + ((b - a) * i) / n, i));
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#ece2cc"); brush.noStroke(); brush.bleed(0.15); brush.fill("#8aa89c", 80); brush.circle(0, 0, 236); brush.fill("#e8c8a0", 140); brush.circle(0, 0, 180); brush.noFill(); brush.reBlend();
  brush.set("pen", "#a88830", 2); for (let a = 0; a < 360; a += 12) brush.spline(span(190, 340, 5, r => [r * cos(a + 10 * sin(r * 2)), r * sin(a + 10 * sin(r * 2))]), 0.9); brush.circle(0, 0, 190); brush.reDraw();
  const up = x => 14 - 86 * OPEN * sin(180 * pow((x + 178) / 356, 0.85)), down = x => 14 + 68 * sin((180 * (x + 178)) / 356), at = (r, a) => { const x = GX * 0.9 + r * cos(a); return [x, constrain(4 + GY + r * sin(a), up(x), down(x))]; };
  noStroke(); fill("#fdf8ea"); poly([...span(-178, 178, 30, x => [x, up(x)]), ...span(178, -178, 30, x => [x, down(x)])]);
  brush.noStroke(); brush.bleed(0.03); for (const [c, r] of [[IRIS, 70], [IRIS, 68], [GLOW, 44]]) { brush.fill(c, 180); brush.polygon(span(0, 340, 17, a => at(r, a))); } brush.noFill(); brush.reBlend();
  fill("#241a18"); poly(span(0, 360, 24, a => at(27, a))); fill(255); circle(GX * 0.9 - 14, GY - 8, 15);
  brush.set("pen", DEEP, 2); brush.spline(span(0, 360, 18, a => at(70, a)), 0.6); for (let a = 0; a < 360; a += 15) brush.line(...at(46, a), ...at(66, a + 8));
  brush.set("marker", "#3c2818", 2); for (const d of [0, 4]) brush.spline([...span(-178, 178, 8, x => [x, up(x) - d]), [214, -4], [226, -30], [208, -38]], 0.8);
  brush.set("pen", "#3c2818", 2.4); brush.spline(span(-178, 178, 8, x => [x, down(x)]), 0.8); for (let x = -140; x <= 170; x += 14) brush.spline([[x, up(x)], [x + 8 + x / 14, up(x) - 30], [x + 30 + x / 8, up(x) - 52]], 0.9);
  brush.spline([[20, 82], [30, 130], [80, 158], [110, 134], [92, 116], [80, 130]], 0.9); brush.set("marker", "#7a5630", 2.5); brush.spline([[-150, -108], [-50, -152], [70, -150], [166, -104]], 0.9);
}
