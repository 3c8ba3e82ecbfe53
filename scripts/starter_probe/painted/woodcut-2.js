// White gouges radiating from a black block.
const GROUND = "#14110e";

function paint() {
  const e = almond(188, 98, 78), p = "#eadfc4";
  times(330, () => { const a = random(360), r = random(150, 310); flat(p, blade([1.15 * r * cos(a), 0.85 * r * sin(a)], a + random(-4, 4), random(25, 70), random(1, 3.4), 0, true)); });
  part("white"); flat(GROUND, e.shape(44)); rule(p, 4, rough(e.upper(24), 2)); rule(p, 3, rough(e.lower(18), 2)); flat(p, rough(e.shape(), 2.5)); times(30, (t) => flat(GROUND, blade(e.top(0.06 + 0.88 * t), 90, random(14, 30), 2.2)));
  part("iris"); flat(GROUND, e.clip(rough(oval(0, -6, 80), 2))); [66, 54, 43].forEach((r) => rule(p, 3.5, rough(oval(0, -6, r), 1.5)));
  part("shine"); flat(p, rough(dot(16, -22, 11), 2));
  part("lashes"); times(13, (t) => flat(p, blade(e.top(0.1 + 0.8 * t, 28), -135 + 90 * t, 60, 5, 0, true)));
}
