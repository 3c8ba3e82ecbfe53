// Peacock plumes inside a gilt border.
const GROUND = "#1f3f40";

function paint() {
  const e = almond(178, 84, 66, { y: 30 });
  rule("#d4ac50", 5, [...block(-240, -240, 480, 480), [-240, -240]]);
  times(9, (t) => { const a = -165 + 150 * t, p = polar(0, 30, 205, a); flat("#3f7f68", blade([0, 30], a, 255, 30, 0, true)); flat("#d4ac50", oval(...p, 17)); flat("#24508a", oval(...p, 10)); });
  for (const s of [-1, 1]) times(3, (t) => rule("#d4ac50", 3.5, coil(s * (50 + 140 * t), 185 - 35 * t, 40 - 8 * t, 90, s * 640)));
  part("white"); flat("#d4ac50", e.shape(26)); flat("#dcb090", e.shape(21)); flat("#f8f0dc", e.shape());
  part("iris"); flat("#38205a", e.clip(oval(0, 22, 70))); flat("#8a68b0", e.clip(oval(0, 22, 63))); times(30, (t) => pen("rotring", "#e8c870", 2, [polar(0, 22, 32, 360 * t), polar(0, 22, 60, 360 * t)]));
  part("pupil"); flat("#140c1c", oval(0, 22, 28));
  part("shine"); flat("#ffffff", oval(18, 2, 9));
  part("lid"); flat("#241810", e.band(12)); rule("#241810", 3, e.lower());
  part("lashes"); times(14, (t) => flat("#241810", blade(e.top(0.1 + 0.8 * t, 8), -130 + 80 * t, 52, 3.5, 70 * (t - 0.5))));
}
