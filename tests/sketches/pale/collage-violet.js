// Tissue paper, with a pale violet iris.
function setup() {
  createCanvas(512, 512, WEBGL);
  angleMode(DEGREES);
  brush.load();
  const lid = (t, h) => [180 * t, -h * (1 - t * t)];
  const row = (n, f) => Array.from({ length: n }, (_, i) => f((2 * i) / (n - 1) - 1, i));
  const shape = (points) => { beginShape(); points.forEach((p) => vertex(...p)); endShape(CLOSE); };
  const opening = [...row(30, (t) => lid(t, 92)), ...row(30, (t) => lid(-t, -72))];
  noStroke();
  background("#f6f1e6");
  const torn = (x, y, w, h, tone) => { for (const [grow, paint] of [[7, "#ffffff"], [0, tone]]) { fill(paint); shape(row(44, (t) => [x + (w + grow + random(-6, 6)) * constrain(1.4 * cos(180 * t), -1, 1), y + (h + grow + random(-6, 6)) * constrain(1.4 * sin(180 * t), -1, 1)])); } };
  torn(-130, -150, 130, 100, "#f1d3cc"); torn(140, -130, 120, 120, "#cfe2df"); torn(-110, 160, 150, 90, "#efe2b8"); torn(160, 170, 100, 90, "#d9d8ea");
  fill("#b9b0a6"); row(120, (_, i) => circle(-235 + (i % 15) * 12, 130 + floor(i / 15) * 12, 5));
  fill("#b7aaa0"); shape(opening.map(([x, y]) => [x * 1.07 + random(-4, 4), y * 1.16 + random(-4, 4)]));
  row(11, (t) => { const [x, y] = lid(0.85 * t, 100); quad(x - 7, y, x + 7, y, x + 30 * t + 4, y - 46, x + 30 * t - 3, y - 42); });
  fill("#fffdf7"); shape(opening.map(([x, y]) => [x + random(-3, 3), y + random(-3, 3)]));
  for (const [r, tone] of [[74, "#c9b2e0"], [54, "#dccbee"], [28, "#77707c"]]) { fill(tone); shape(row(26, (t) => [(r + random(-3, 3)) * cos(180 * t), -6 + (r + random(-3, 3)) * sin(180 * t)])); }
  fill(255); quad(10, -34, 28, -32, 26, -16, 12, -18);
}
