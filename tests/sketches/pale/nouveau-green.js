// A pencil eye with a pale green iris, among tendrils.
function setup() {
  createCanvas(512, 512, WEBGL);
  angleMode(DEGREES);
  brush.load();
  const lid = (t, h) => [180 * t, -h * (1 - t * t)];
  const row = (n, f) => Array.from({ length: n }, (_, i) => f((2 * i) / (n - 1) - 1, i));
  const shape = (points) => { beginShape(); points.forEach((p) => vertex(...p)); endShape(CLOSE); };
  const opening = [...row(30, (t) => lid(t, 92)), ...row(30, (t) => lid(-t, -72))];
  noStroke();
  background("#f3ecd8");
  brush.set("HB", "#b39a55", 1.4);
  brush.circle(0, 0, 232); brush.circle(0, 0, 220);
  row(10, (t, i) => brush.spline(row(26, (_, k) => [178 * cos(i * 36) + k * 1.3 * cos(k * 27), 186 * sin(i * 36) + k * 1.3 * sin(k * 27)]), 0.8));
  brush.reBlend();
  fill("#fdfaf1"); shape(opening);
  fill("#b4d3ae"); ellipse(0, -6, 148, 148, 48);
  fill("#6b6a5c"); ellipse(0, -6, 56, 56, 32);
  fill(255); circle(18, -26, 18);
  brush.set("2B", "#8a7f68", 1.3);
  for (const h of [92, 97, 124, -72]) brush.spline(row(9, (t) => lid(t, h)), 0.8);
  row(19, (t) => { const [x, y] = lid(0.9 * t, 94); brush.spline([[x, y], [x + 12 * t + 4, y - 24], [x + 34 * t + 14, y - 38]], 0.8); });
}
