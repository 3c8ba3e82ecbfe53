// Dense engraved hatching.
const GROUND = "#f1ead8";

function paint() {
  const e = almond(200, 100, 72, { y: 24, tilt: -8 }), k = "#121216";
  times(56, (t) => times(6, (_, j) => flat(k, blade([-300 + j * 100 + random(-20, 20), -290 + 620 * t - j * 14], -8, 120, 1.4 + 3.2 * abs(2 * t - 1), 0, true))));
  part("white"); flat(GROUND, e.shape(50)); times(44, (t) => flat(k, blade(e.top(0.04 + 0.92 * t, 50), 80, 34, 2.6))); rule(k, 6, e.upper(50)); flat(k, e.shape(7)); flat(GROUND, e.shape());
  part("iris"); flat(k, e.clip(oval(14, 8, 80))); times(46, (t) => flat(GROUND, e.clip(blade(polar(14, 8, 36, 360 * t), 360 * t, random(26, 38), 1.6, 0, true))));
  part("shine"); flat(GROUND, rough(block(-14, -24, 22, 22), 3));
  part("lid"); flat(k, e.band(18));
  part("lashes"); times(16, (t) => flat(k, blade(e.bottom(0.1 + 0.8 * t), 120 - 60 * t, 40, 4))); times(12, (t) => flat(k, blade(e.top(0.1 + 0.85 * t, 8), -125 + 90 * t, 66, 6, 20)));
}
