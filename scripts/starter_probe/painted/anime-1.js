// A tall sapphire iris with sparkles.
const GROUND = "#ffe9dc";

function paint() {
  const e = almond(185, 125, 115, { y: 25, power: 0.55 });
  wash("#ff9aa8", 80, oval(40, 200, 170, 45), 0.3);
  part("white"); flat("#ffffff", e.shape()); flat("#c9c8ee", e.clip(oval(0, -90, 200, 55)));
  part("iris"); times(7, (t) => flat(lerpColor(color("#0c1858"), color("#8ff0ff"), t * t), e.clip(oval(0, 20 + 78 * t, 96 - 40 * t, 122 - 86 * t))));
  part("pupil"); flat("#060a2c", oval(0, 8, 36, 54));
  part("shine"); flat("#ffffff", oval(-42, -40, 30, 36)); flat("#ffffff", oval(50, 66, 12)); flat("#ffffff", star(34, -10, 20, 5, 4));
  part("lid"); flat("#201028", e.band(28)); rule("#70384a", 4, e.lower().slice(6, 16)); rule("#c88078", 3, e.upper(58).slice(4, 15));
  part("lashes"); times(6, (t) => flat("#201028", blade(e.top(0.45 + 0.52 * t, 14), -80 + 60 * t, 66, 13, -20)));
  part("brow"); flat("#5a3860", blade([-170, -185], -14, 360, 7, 14, true));
}
