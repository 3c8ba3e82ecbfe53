// A faint print with a pale amber iris.
function setup() {
  createCanvas(512, 512, WEBGL);
  angleMode(DEGREES);
  brush.load();
  const lid = (t, h) => [180 * t, -h * (1 - t * t)];
  const row = (n, f) => Array.from({ length: n }, (_, i) => f((2 * i) / (n - 1) - 1, i));
  const shape = (points) => { beginShape(); points.forEach((p) => vertex(...p)); endShape(CLOSE); };
  const opening = [...row(30, (t) => lid(t, 92)), ...row(30, (t) => lid(-t, -72))];
  noStroke();
  background("#f7f0de");
  fill("#a39c8e");
  row(70, (t) => { push(); rotate(180 * t); const r = random(195, 215); quad(r, 0, r + 50, 4, r + 150, 0, r + 50, -4); pop(); });
  for (const h of [100, 120, 138, -80, -100, -116]) shape([...row(24, (t) => lid(t * 1.04, h * 1.07)), ...row(24, (t) => lid(-t * 1.04, h))]);
  row(17, (t) => { const [x, y] = lid(0.9 * t, 96); triangle(x - 5, y, x + 5, y, x + 36 * t, y - 58); });
  shape(opening.map(([x, y]) => [x * 1.04, y * 1.1]));
  fill("#fdf9ee"); shape(opening);
  fill("#a39c8e"); ellipse(0, -6, 156, 156, 48);
  fill("#f3d59a"); ellipse(0, -6, 144, 144, 48);
  fill("#a39c8e"); row(22, (t) => triangle(70 * cos(180 * t - 2), -6 + 70 * sin(180 * t - 2), 70 * cos(180 * t + 2), -6 + 70 * sin(180 * t + 2), 40 * cos(180 * t), -6 + 40 * sin(180 * t)));
  fill("#7c766b"); ellipse(0, -6, 56, 56, 32);
  fill("#fdf9ee"); circle(16, -22, 18);
}
