// A loose blue eye with running colour.
const GROUND = "#f7f4ee";

function paint() {
  const e = almond(180, 96, 70);
  wash("#6a88d0", 110, oval(-60, -50, 190, 120), 0.45); wash("#e080a0", 100, oval(90, 70, 150, 110), 0.45);
  part("white"); flat("#fdfcf8e0", e.shape());
  part("iris"); wash("#1868a8", 240, e.clip(oval(8, -10, 76)), 0.05); wash("#1868a8", 200, oval(8, -22, 62, 50), 0.1); pen("2B", "#141828", 2, e.clip(oval(8, -10, 76)));
  part("pupil"); flat("#0c1020", oval(8, -10, 31));
  part("shine"); flat("#ffffff", oval(30, -34, 13));
  part("lid"); times(5, (t) => pen("charcoal", "#141828", 1.6, e.upper(10 * t))); pen("charcoal", "#141828", 1, e.lower());
  part("lashes"); times(24, (t) => pen("2B", "#141828", 2.6, hair(e.top(0.08 + 0.88 * t, 6), -135 + 100 * t, random(42, 70), 50 * (t - 0.4)))); times(12, (t) => pen("2B", "#141828", 1.5, hair(e.bottom(0.2 + 0.7 * t), 110 - 55 * t, 26)));
}
