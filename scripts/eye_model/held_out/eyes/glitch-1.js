// A neon line eye on a failing tape.
const [DEEP, IRIS, GLOW] = ["#14346e", "#2f6fc4", "#9cc8f4"], GX = 0, GY = 0, OPEN = 1;
const poly = pts => { beginShape(); pts.forEach(p => vertex(p[0], p[1])); endShape(CLOSE); };
const span = (a, b, n, f) => Array.from({ length: n + 1 }, (_, i) => f(a + ((b - a) * i) / n, i));
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#06101c"); brush.noStroke(); brush.bleed(0.3); brush.fill("#5a20a0", 90); brush.circle(0, 0, 220); brush.noFill(); brush.reBlend(); noStroke();
  const up = x => 12 - 98 * OPEN * cos(x * 0.45), down = x => 12 + 82 * cos(x * 0.45);
  for (let y = -100; y < 100; y += 4) {
    const slip = noise(y / 14) > 0.62 ? 20 : noise(y / 14) < 0.3 ? -14 : 0;
    for (let x = -200; x < 200; x += 4) if (y > up(x) && y < down(x)) { const r = dist(x, y, GX, GY + 4); fill(r < 31 ? "#020208" : r < 44 ? GLOW : r < 70 ? IRIS : r < 79 ? DEEP : "#c4d8e8"); rect(x + slip, y, 4, 3); }
  }
  fill(255); rect(GX + 10, GY - 16, 22, 12);
  for (const [c, d] of [["#ff1e6e", -7], ["#1ef0ff", 7], ["#ffffff", 0]]) {
    fill(c); poly([...span(-204, 204, 30, x => [x + d, up(x) - 9]), ...span(204, -204, 30, x => [x + d, up(x)])]); poly([...span(-200, 200, 30, x => [x + d, down(x) + 3]), ...span(200, -200, 30, x => [x + d, down(x)])]);
    for (let x = -168; x <= 168; x += 21) triangle(x + d - 3, up(x) - 6, x + d + 3, up(x) - 6, x * 1.24 + d, up(x) - 62);
    for (let x = -170; x < 170; x += 30) rect(x + d + random(-6, 6), -190 + sq(x) / 800, 34, 7);
  }
  for (let i = 0; i < 46; i++) { fill(random(["#ff1e6e90", "#1ef0ff90", "#ffffff50"])); rect(random(-280, 220), random(-256, 256), random(20, 150), random(1, 5)); }
  fill(0, 70); for (let y = -256; y < 256; y += 4) rect(-256, y + 3, 512, 1);
}
