// Lilies and flowing hair in soft washes.
const GROUND = "#f3e8d0";

function paint() {
  const e = almond(170, 72, 56, { tilt: 12 });
  wash("#d8a888", 100, oval(0, 0, 215, 140), 0.2); wash("#9ab088", 110, block(-250, 150, 500, 100), 0.15);
  times(7, (t) => pen("pen", "#9a6c28", 2.5, times(30, (u) => [-256 + 512 * u, -175 - 60 * t + 30 * sin(500 * u + 70 * t)])));
  for (const s of [-1, 1]) { pen("pen", "#9a6c28", 3, coil(s * 110, 175, 58, 90, s * 600)); times(6, (t) => flat("#d88a88", blade([s * 200, 150], -180 + 180 * t, 56, 11, 20 * s, true))); flat("#c8a038", oval(s * 200, 150, 9)); times(3, (t) => flat("#5f8058", blade([s * 20, 245], -90 + s * (20 + 30 * t), 90, 10, s * 30, true))); }
  part("white"); flat("#fcf8ec", e.shape());
  part("iris"); flat("#8ab0c0", e.clip(oval(6, -8, 64))); wash("#2f6080", 170, e.clip(oval(6, -8, 62)), 0.04);
  part("pupil"); flat("#181820", oval(6, -8, 25));
  part("shine"); flat("#ffffff", oval(-12, -26, 9));
  part("lid"); flat("#402818", e.band(10)); pen("pen", "#402818", 2.5, e.lower()); pen("pen", "#402818", 2, e.upper(30));
  part("lashes"); times(20, (t) => pen("pen", "#402818", 2.5, hair(e.top(0.15 + 0.83 * t, 6), -105 + 60 * t, 36 + 26 * t, 40))); pen("pen", "#402818", 3, coil(200, -34, 28, 140, -520));
}
