// Three colour plates of one eye, out of register.
const [DEEP, IRIS, GLOW] = ["#14346e", "#2f6fc4", "#9cc8f4"], GX = 0, GY = 0, OPEN = 1;
const poly = pts => { beginShape(); pts.forEach(p => vertex(p[0], p[1])); endShape(CLOSE); };
const span = (a, b, n, f) => Array.from({ length: n + 1 }, (_, i) => f(a + ((b - a) * i) / n, i));
const up = x => 10 - 96 * OPEN * (1 - sq(x / 195)), down = x => 10 + 84 * (1 - sq(x / 195));
const disc = (x, y, r) => poly(span(0, 360, 40, a => [x + r * cos(a), constrain(y + r * sin(a), up(x + r * cos(a)), down(x + r * cos(a)))]));
function plate(dx, white, ink) {
  push(); translate(dx, dx / 5); fill(white); poly([...span(-195, 195, 30, x => [x, up(x)]), ...span(195, -195, 30, x => [x, down(x)])]);
  fill(ink); poly([...span(-200, 200, 30, x => [x, up(x) - 15]), ...span(200, -200, 30, x => [x, up(x)])]);
  for (let x = -170; x <= 170; x += 24) triangle(x - 5, up(x) - 8, x + 5, up(x) - 8, x * 1.25, up(x) - 68);
  poly([[-180, -150], [0, -200], [190, -156], [0, -184]]); pop();
}
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#0b0a1c"); noStroke();
  for (let i = 0; i < 70; i++) { fill(random(["#ff206066", "#20e0ff55", "#6040ff66"])); rect(random(-300, 240), random(-256, 256), random(30, 200), random(3, 16)); }
  plate(-12, "#ff2060b0", "#ff2060"); plate(12, "#20e0ffb0", "#20e0ff"); plate(0, "#e6ecf6", "#f4f4ff");
  fill("#ff206090"); disc(GX - 8, 4 + GY, 78); fill(DEEP); disc(GX, 4 + GY, 78); fill(IRIS); disc(GX, 4 + GY, 68); fill(GLOW); disc(GX, 4 + GY, 42); fill(5); disc(GX, 4 + GY, 31);
  fill(255); rect(GX - 28, GY - 20, 20, 16);
  for (let i = 0; i < 9; i++) { fill(i % 2 ? IRIS : "#e6ecf6"); rect(GX + random(-130, 40), random(-20, 80), random(40, 90), 4); }
  fill(0, 80); for (let y = -256; y < 256; y += 4) rect(-256, y, 512, 1.6);
}
