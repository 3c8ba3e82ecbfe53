// A sunburst, rainbow lids and a rippling iris.
const [DEEP, IRIS, GLOW] = ["#14346e", "#2f6fc4", "#9cc8f4"], GX = 0, GY = 0, OPEN = 1;
const poly = pts => { beginShape(); pts.forEach(p => vertex(p[0], p[1])); endShape(CLOSE); };
const span = (a, b, n, f) => Array.from({ length: n + 1 }, (_, i) => f(a + ((b - a) * i) / n, i));
const RAINBOW = ["#ff2a6d", "#ff9a00", "#ffee00", "#20e070", "#00b8ff", "#8a2be2"];
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background(0); noStroke();
  for (let i = 0; i < 36; i++) { fill(RAINBOW[i % 6]); poly([...span(0, 400, 20, r => [r * cos(i * 10 + 9 * sin(r * 2)), r * sin(i * 10 + 9 * sin(r * 2))]), ...span(400, 0, 20, r => [r * cos(i * 10 + 10 + 9 * sin(r * 2)), r * sin(i * 10 + 10 + 9 * sin(r * 2))])]); }
  const up = x => 8 - 94 * OPEN * cos(x / 2.1), down = x => 8 + 82 * cos(x / 2.1);
  const lens = g => [...span(-189, 189, 30, x => [x * (1 + g / 260), up(x) - g * cos(x / 2.6)]), ...span(189, -189, 30, x => [x * (1 + g / 260), down(x) + g * 0.7 * cos(x / 2.6)])];
  for (let g = 6; g > 0; g--) { fill(g == 1 ? "#1a0030" : RAINBOW[g - 1]); poly(lens(g * 13)); }
  fill("#fff8f0"); poly(lens(0));
  for (let k = 0; k < 8; k++) { fill(k == 7 ? "#10001c" : [DEEP, IRIS, GLOW, IRIS][k % 4]); poly(span(0, 360, 90, a => { const r = (80 - k * 7) * (1 + 0.05 * (k % 7 > 0) * sin(a * 12)), x = GX + r * cos(a); return [x, constrain(2 + GY + r * sin(a), up(x), down(x))]; })); }
  fill(255); circle(GX - 18, GY - 12, 20);
  fill("#1a0030"); for (let x = -160; x <= 160; x += 32) { triangle(x - 8, up(x) - 6, x + 8, up(x) - 6, x * 1.28, up(x) - 80); circle(x * 1.28, up(x) - 80, 14); }
}
