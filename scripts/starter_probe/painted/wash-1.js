// A brown eye in layered watercolour.
const GROUND = "#f4e6d6";

function paint() {
  const e = almond(188, 90, 64, { y: 16, tilt: 6 });
  wash("#d09878", 100, oval(0, 0, 235, 160), 0.3); wash("#9a5c58", 100, e.band(64), 0.2);
  part("white"); flat("#faf5ee", e.shape());
  part("iris"); flat("#c89850", e.clip(oval(0, 2, 74))); wash("#5a3010", 190, e.clip(oval(0, 2, 74)), 0.04); times(50, (t) => pen("HB", "#281812", 1.4, e.clip([polar(0, 2, 32, 360 * t), polar(0, 2, random(52, 73), 360 * t)])));
  part("pupil"); flat("#120c0a", oval(0, 2, 30));
  part("shine"); flat("#ffffffe8", oval(-22, -20, 13, 10));
  part("lid"); flat("#281812", e.band(9)); pen("2B", "#281812", 1.5, e.lower()); pen("2B", "#281812", 1.2, e.upper(38).slice(2, 19));
  part("lashes"); times(34, (t) => pen("pen", "#281812", 2, hair(e.top(0.1 + 0.88 * t, 4), -115 + 75 * t, random(34, 58), 28))); times(16, (t) => pen("pen", "#281812", 1.2, hair(e.bottom(0.25 + 0.7 * t), 100 - 45 * t, 22, -15)));
  part("brow"); times(70, (t) => pen("2B", "#281812", 1.6, hair([-190 + 350 * t, -140 - 44 * sin(170 * t) + random(-9, 9)], -50 + 65 * t, 38, 14)));
}
