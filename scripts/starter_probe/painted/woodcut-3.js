// A red and black print with wood grain.
const GROUND = "#e9dcc0";

function paint() {
  const e = almond(180, 84, 70, { y: 20, tilt: 8 }), k = "#201814";
  flat("#b8382a", rough(oval(0, -10, 215), 3));
  times(52, (t) => rule(k, random(1.5, 4.5), times(26, (u) => [-250 + 500 * u, -250 + 500 * t + 30 * (noise(u * 2.5, t * 5) - 0.5)])));
  part("white"); flat(GROUND, rough(e.shape(38), 3)); flat(k, rough(e.shape(9), 2)); flat(GROUND, rough(e.shape(), 2));
  part("iris"); flat(k, e.clip(rough(oval(0, 12, 72), 2))); flat("#b8382a", e.clip(rough(oval(2, 14, 62), 2))); times(26, (t) => flat(k, blade(polar(0, 12, 28, 360 * t), 360 * t, 38, 3)));
  part("pupil"); flat(k, rough(oval(0, 12, 32), 2));
  part("shine"); flat(GROUND, rough(dot(-14, -4, 10), 2));
  part("lashes"); times(15, (t) => flat(k, blade(e.top(0.08 + 0.84 * t), -135 + 95 * t, 62, 7, 12))); times(17, (t) => pen("charcoal", k, 1, hair(e.bottom(0.1 + 0.8 * t, 6), 110 - 40 * t, 28)));
  part("brow"); times(30, (t) => flat(k, blade([-190 + 350 * t, -135 - 40 * sin(180 * t)], -45, 56, 6, 0, true)));
}
