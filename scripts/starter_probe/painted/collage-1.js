// Torn scraps and printed dots on kraft.
const GROUND = "#c9b08a";

function paint() {
  const e = almond(190, 100, 80);
  ["#d8483a", "#2f6a8a", "#eac440", "#ece4d0", "#e89aa8", "#3a3a3a"].forEach((c, i) => { const p = torn(-270 + (i % 3) * 175, -250 + floor(i / 3) * 270, 190, 220); flat("#00000040", shifted(p, 6, 7)); flat("#faf6ea", shifted(p, -4, -3)); flat(c, p); });
  times(120, (_, i) => flat("#202020", dot(-240 + (i % 12) * 13, 120 + floor(i / 12) * 13, 3.5))); times(12, (t) => flat("#555555", block(110, -235 + 110 * t, random(70, 130), 3)));
  part("white"); flat("#00000050", shifted(rough(e.shape(24), 4), 7, 8)); flat("#e8b898", rough(e.shape(24), 4)); flat("#fbf8ee", rough(e.shape(), 3));
  part("iris"); flat("#2a8a88", rough(oval(0, -6, 78), 3)); times(169, (_, i) => { const x = (i % 13) * 11 - 66, y = floor(i / 13) * 11 - 66; if (mag(x, y) < 70) flat("#0c3a48", dot(x, y - 6, 3)); });
  part("pupil"); flat("#161212", rough(oval(0, -6, 33, 33, 12), 3));
  part("shine"); flat("#ffffff", rough(block(-32, -38, 20, 20), 4));
  part("lid"); flat("#1c1818", rough(e.band(15), 3));
  part("lashes"); times(9, (t) => flat("#1c1818", blade(e.top(0.12 + 0.76 * t, 6), -135 + 90 * t + random(-8, 8), random(50, 75), 9)));
}
