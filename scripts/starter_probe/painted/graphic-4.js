// A sunburst poster in three inks.
const GROUND = "#10384a";

function paint() {
  const e = almond(205, 100, 88, { power: 1.15 });
  times(12, (_, i) => flat("#1c6070", [[0, 0], polar(0, 0, 400, 30 * i), polar(0, 0, 400, 30 * i + 15)])); flat("#f0603a", block(-256, 200, 512, 56)); wash("#f8d8a0", 50, block(-256, 200, 512, 56));
  part("white"); flat("#f0603a", e.shape(24)); flat("#faefd8", e.shape());
  part("iris"); flat("#f0a828", oval(0, -4, 80)); rule("#10384a", 6, oval(0, -4, 58));
  part("pupil"); flat("#0c1c28", oval(0, -4, 36));
  part("shine"); flat("#faefd8", oval(-22, -26, 14));
  part("lashes"); times(7, (t) => flat("#faefd8", blade(e.top(0.17 + 0.66 * t, 34), -130 + 80 * t, 62, 13)));
}
