// A warped chequerboard and a glowing ringed iris.
const [DEEP, IRIS, GLOW] = ["#14346e", "#2f6fc4", "#9cc8f4"], GX = 0, GY = 0, OPEN = 1;
const poly = pts => { beginShape(); pts.forEach(p => vertex(p[0], p[1])); endShape(CLOSE); };
const span = (a, b, n, f) => Array.from({ length: n + 1 }, (_, i) => f(a + ((b - a) * i) / n, i));
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#ff7a00"); noStroke();
  for (let r = 12; r > 1; r--) for (let a = 0; a < 360; a += 15) { fill(["#7a00d8", "#c8ff00", "#ff0090", "#00d8e8"][(r + a / 15) % 4]); poly([[r, a], [r, a + 15], [r - 1, a + 15], [r - 1, a]].map(([q, t]) => [q * 33 * cos(t + q * 9), q * 33 * sin(t + q * 9)])); }
  const up = x => 16 - 106 * OPEN * cos(x * 0.45), down = x => 16 + 82 * cos(x * 0.45), disc = r => poly(span(0, 360, 40, a => { const x = GX + r * cos(a); return [x, constrain(6 + GY + r * sin(a), up(x), down(x))]; }));
  for (let g = 5; g >= 0; g--) { fill(["#fffbe6", "#16002c", "#ff3c00", "#ffb400", "#ffff40", "#16002c"][g]); poly([...span(-200, 200, 40, x => [x * (1 + g / 22), up(x) - g * 14 * cos(x * 0.4) + (g > 1) * 4 * sin(x * 9)]), ...span(200, -200, 40, x => [x * (1 + g / 22), down(x) + g * 8 * cos(x * 0.4)])]); }
  for (let k = 0; k < 8; k++) { fill([DEEP, IRIS, GLOW][k % 3]); disc(82 - k * 6.5); } fill("#0c0018"); disc(30); fill(255); circle(GX - 18, GY - 10, 20);
  fill("#16002c"); for (let x = -168; x <= 168; x += 24) { beginShape(); vertex(x - 7, up(x) - 6); quadraticVertex(x * 1.05, up(x) - 50, x * 1.35, up(x) - 76); quadraticVertex(x * 1.1 + 6, up(x) - 44, x + 7, up(x) - 6); endShape(CLOSE); }
}
