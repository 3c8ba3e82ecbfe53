// A round magical-girl eye with a soft gradient, on a pastel wash. Its lid is painted over the iris.
const [DEEP, IRIS, GLOW] = ["#14346e", "#2f6fc4", "#9cc8f4"], GX = 0, GY = 0, OPEN = 1;
const poly = pts => { beginShape(); pts.forEach(p => vertex(p[0], p[1])); endShape(CLOSE); };
const span = (a, b, n, f) => Array.from({ length: n + 1 }, (_, i) => f(a + ((b - a) * i) / n, i));
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#fff0f4"); brush.noStroke(); brush.bleed(0.3);
  brush.fill("#ffb0d0", 70); brush.circle(-170, 190, 130); brush.fill("#c0c8ff", 60); brush.circle(200, -190, 120); brush.noFill(); brush.reBlend();
  noStroke(); fill(255); ellipse(0, 20, 370, 270, 50);
  for (let i = 0; i < 20; i++) { fill(i < 10 ? lerpColor(color(DEEP), color(IRIS), i / 10) : lerpColor(color(IRIS), color(GLOW), i / 10 - 1)); ellipse(GX * 0.85, 22 + GY * 0.8 + i * 4, 186 - i * 4.5, 226 - i * 9, 48); }
  fill("#160a20"); ellipse(GX * 0.85, 14 + GY * 0.8, 66, 92, 40);
  fill(255); ellipse(GX * 0.85 - 40, -14 + GY * 0.8, 52, 58); circle(GX * 0.85 + 44, 66 + GY * 0.8, 22); circle(GX * 0.85 + 20, 96 + GY * 0.8, 10);
  const lid = x => 24 - 128 * OPEN * OPEN * sqrt(max(0, 1 - sq(x / 190)));
  fill("#ffe4e6"); poly([...span(-190, 190, 40, x => [x, 24 - 160 * sqrt(max(0, 1 - sq(x / 190)))]), ...span(190, -190, 40, x => [x, lid(x)])]);
  fill("#35182c"); poly([...span(-190, 190, 40, x => [x * 1.08, lid(x) - 26]), ...span(190, -190, 40, x => [x, lid(x) + 2])]);
  for (const x of [-170, -135, 60, 110, 150, 178]) { beginShape(); vertex(x - 14, lid(x) - 6); quadraticVertex(x * 1.2, lid(x) - 26, x * 1.34, lid(x) - 72); quadraticVertex(x * 1.2, lid(x) - 6, x + 12, lid(x) + 6); endShape(CLOSE); }
  brush.set("pen", "#8a4a60", 3); brush.spline([[-90, 140], [0, 157], [100, 137]], 0.9); brush.spline([[-130, -122], [0, -162], [120, -128]], 0.9);
  brush.set("marker", "#b06a80", 2); brush.spline([[-160, -190], [0, -226], [170, -192]], 0.9);
}
