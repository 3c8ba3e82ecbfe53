// Black contour cuts on cream.
const GROUND = "#efe4cb";

function paint() {
  const e = almond(190, 92, 70, { y: 20 }), k = "#17130f";
  rule(k, 14, [...block(-240, -240, 480, 480), [-240, -246]]);
  times(10, (t) => times(7, (_, j) => { const cut = (side) => rule(k, random(3, 8), rough(times(5, (u) => side((j + u * 0.9) / 7, 24 + 125 * t)), 1.2)); cut(e.top); cut(e.bottom); }));
  part("white"); flat(k, rough(e.shape(12), 2)); flat(GROUND, rough(e.shape(), 2));
  part("iris"); flat(k, e.clip(rough(oval(0, 8, 78), 2))); times(28, (t) => flat(GROUND, blade(polar(0, 8, 36, 360 * t), 360 * t, 35, 2.6, 0, true)));
  part("shine"); flat(GROUND, rough(dot(-16, -8, 12), 2));
  part("lid"); flat(k, e.band(22));
  part("lashes"); times(13, (t) => flat(k, blade(e.top(0.1 + 0.8 * t, 14), -135 + 90 * t, 64, 8, 10)));
}
