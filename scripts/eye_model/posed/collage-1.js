// Newsprint, kraft paper and a disc of tissue.
const [DEEP, IRIS, GLOW] = ["#14346e", "#2f6fc4", "#9cc8f4"], GX = 0, GY = 0, OPEN = 1;
const poly = pts => { beginShape(); pts.forEach(p => vertex(p[0], p[1])); endShape(CLOSE); };
const span = (a, b, n, f) => Array.from({ length: n + 1 }, (_, i) => f(a + ((b - a) * i) / n, i));
const tear = pts => pts.map(([x, y]) => [x + random(-4, 4), y + random(-4, 4)]);
const paste = (tone, pts) => { fill(0, 50); poly(pts.map(([x, y]) => [x + 4, y + 6])); fill(250); poly(tear(pts)); fill(tone); poly(tear(pts)); };
const ring = (x, y, r) => span(0, 350, 26, a => [x + r * cos(a), y + r * sin(a)]);
const sheet = (x, y, w, h) => [...span(x, x + w, 14, u => [u, y]), ...span(y, y + h, 10, v => [x + w, v]), ...span(x + w, x, 14, u => [u, y + h]), ...span(y + h, y, 10, v => [x, v])];
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#b89468"); noStroke();
  paste("#e8e2d0", sheet(-270, -240, 270, 230)); fill(70); for (let y = -225; y < -25; y += 11) for (let x = -250; x < -40; x += 36) rect(x, y, random(16, 32), 4);
  paste("#c8503c", sheet(40, -270, 230, 190)); paste("#2f6870", sheet(-230, 90, 300, 180)); paste("#e6be4c", sheet(90, 60, 190, 170));
  fill("#7a2018"); for (let x = 105; x < 256; x += 12) for (let y = 110; y < 220; y += 12) circle(x, y, (x - 80) / 22);
  const up = x => 12 - 98 * OPEN * (1 - sq(x / 200)), down = x => 12 + 84 * (1 - sq(x / 200));
  paste("#fbf7ea", [...span(-200, 200, 30, x => [x, up(x)]), ...span(200, -200, 30, x => [x, down(x)])]);
  paste(DEEP, ring(GX, 6 + GY, 78)); paste(IRIS, ring(GX + 3, 8 + GY, 62));
  fill(GLOW); for (let a = 0; a < 360; a += 20) circle(GX + 48 * cos(a), 6 + GY + 48 * sin(a), 7);
  fill(20); poly(tear(ring(GX, 6 + GY, 30))); fill(255); poly(tear(span(0, 300, 5, a => [GX - 20 + 13 * cos(a), GY - 12 + 13 * sin(a)])));
  paste("#e0a488", [...span(-200, 200, 30, x => [x, 4 - 140 * (1 - sq(x / 205))]), ...span(200, -200, 30, x => [x, up(x)])]);
  fill("#221c1c"); poly(tear([...span(-205, 205, 30, x => [x, up(x) - 16]), ...span(205, -205, 30, x => [x, up(x) + 2])]));
  for (let x = -165; x <= 170; x += 33) poly(tear([[x - 9, up(x) - 8], [x * 1.22, up(x) - 72], [x + 10, up(x) - 8]]));
}
