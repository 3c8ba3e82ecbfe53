// Black rays on cream, with one colour block for the iris.
const [DEEP, IRIS, GLOW] = ["#14346e", "#2f6fc4", "#9cc8f4"], GX = 0, GY = 0, OPEN = 1;
const poly = pts => { beginShape(); pts.forEach(p => vertex(p[0], p[1])); endShape(CLOSE); };
const span = (a, b, n, f) => Array.from({ length: n + 1 }, (_, i) => f(a + ((b - a) * i) / n, i));
const cut = (x, y, a, len, w) => quad(x, y, x + len / 2 * cos(a) - w * sin(a), y + len / 2 * sin(a) + w * cos(a), x + len * cos(a), y + len * sin(a), x + len / 2 * cos(a) + w * sin(a), y + len / 2 * sin(a) - w * cos(a));
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#ece0c4"); noStroke(); fill("#17120e");
  for (let a = 0; a < 360; a += 4) cut(random(190, 215) * cos(a), random(150, 175) * sin(a), a, random(130, 220), random(2.5, 6));
  const up = x => 14 - 92 * OPEN * (1 - sq(x / 190)), down = x => 14 + 76 * (1 - sq(x / 190)), hold = ([x, y]) => [x, constrain(y, up(x), down(x))];
  const disc = r => poly(span(0, 360, 26, a => hold([GX + r * cos(a), 4 + GY + r * sin(a)])));
  disc(79); fill(IRIS); disc(71); fill("#17120e"); disc(31);
  for (let a = 0; a < 360; a += 13) poly([[30, a - 3], [random(54, 70), a], [30, a + 4]].map(([r, t]) => hold([GX + r * cos(t), 4 + GY + r * sin(t)])));
  poly([...span(-200, 200, 24, x => [x, up(x) - 22 + random(-2, 2)]), ...span(195, -195, 24, x => [x, up(x)])]);
  poly([...span(-195, 195, 24, x => [x, down(x)]), ...span(195, -195, 24, x => [x, down(x) + 10 + random(-2, 2)])]);
  for (let x = -170; x <= 170; x += 20) cut(x, up(x) - 4, -90 + x / 4, 74, 5);
  for (const g of [24, 38, 52]) poly([...span(-160, 160, 16, x => [x, down(x) + g]), ...span(160, -160, 16, x => [x, down(x) + g + 5 * cos(x / 1.8)])]);
  fill("#ece0c4"); poly(span(0, 300, 5, a => [GX - 18 + 12 * cos(a), GY - 10 + 12 * sin(a)]));
  noFill(); stroke("#17120e"); strokeWeight(14); rect(-246, -246, 492, 492);
}
