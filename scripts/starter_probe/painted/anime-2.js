// A sharp crimson glare under a fringe.
const GROUND = "#fbe0cf";

function paint() {
  const e = almond(205, 80, 78, { y: 30, tilt: 34, power: 0.7 });
  times(7, (t) => flat(t * 6 % 2 < 1 ? "#2c2848" : "#413a68", blade([-250 + 500 * t, -270], 100, random(130, 190), 52, -12)));
  part("white"); flat("#fffdfd", e.shape()); flat("#d8c8dc", e.clip(shifted(e.band(30), 0, 26)));
  part("iris"); flat("#48060f", e.clip(oval(10, 14, 78, 92))); flat("#c81830", e.clip(oval(10, 24, 69, 76))); flat("#ff9050", e.clip(oval(10, 66, 48, 30)));
  part("pupil"); flat("#200208", oval(10, 10, 20, 44));
  part("shine"); flat("#ffffff", oval(-26, -10, 20, 16)); flat("#ffffff", oval(48, 58, 8));
  part("lid"); flat("#140a14", e.band(24)); rule("#140a14", 5, e.lower().slice(7, 19)); rule("#a86858", 3, e.upper(44).slice(3, 14));
  part("lashes"); times(4, (t) => flat("#140a14", blade(e.top(0.72 + 0.25 * t, 10), -50 + 30 * t, 62, 12, -14))); times(3, (t) => flat("#140a14", blade(e.bottom(0.6 + 0.2 * t), 65, 24, 4)));
  part("brow"); flat("#2c2848", blade([-190, -50], -20, 380, 9, 4, true));
}
