// A pastel anime eye with a pale blue iris.
function setup() {
  createCanvas(512, 512, WEBGL);
  angleMode(DEGREES);
  brush.load();
  const lid = (t, h) => [180 * t, -h * (1 - t * t)];
  const row = (n, f) => Array.from({ length: n }, (_, i) => f((2 * i) / (n - 1) - 1, i));
  const shape = (points) => { beginShape(); points.forEach((p) => vertex(...p)); endShape(CLOSE); };
  const opening = [...row(30, (t) => lid(t, 92)), ...row(30, (t) => lid(-t, -72))];
  noStroke();
  background("#fff1ea");
  fill("#fbdcdc"); ellipse(0, -50, 420, 230, 48);
  fill("#ffffff"); shape(opening);
  fill("#a9c8ea"); ellipse(0, -8, 132, 160, 48);
  fill("#cfe4f8"); ellipse(0, 22, 100, 88, 48);
  fill("#7f8fb8"); ellipse(0, -14, 46, 66, 32);
  fill(255); ellipse(-26, -46, 40, 46, 24); circle(28, 30, 16);
  fill("#a58c98"); shape([...row(30, (t) => lid(t * 1.04, 112)), ...row(30, (t) => lid(-t, 86))]);
  row(4, (t) => { const [x, y] = lid(0.62 + 0.3 * t, 104); triangle(x - 12, y + 4, x + 10, y + 14, x + 46, y - 30); });
  brush.set("HB", "#c7a3a6", 1.2);
  brush.spline(row(9, (t) => lid(t * 0.7, 142)), 0.8); brush.spline(row(9, (t) => lid(t * 0.98, -72)).slice(2), 0.8);
}
