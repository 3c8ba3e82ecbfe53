// Glowing wavy contours on black.
const GROUND = "#0c0420";

function paint() {
  const e = almond(168, 86, 74);
  wash("#c020a0", 150, oval(0, 0, 240, 200), 0.35);
  colorMode(HSB); times(22, (t) => rule(color((620 * t) % 360, 90, 100), 6, times(140, (u) => { const r = 125 + 250 * t + 9 * sin(5040 * u + 500 * t); return [1.2 * r * cos(360 * u), 0.85 * r * sin(360 * u)]; }))); colorMode(RGB);
  part("white"); flat("#100428", e.shape(16)); flat("#e8ffe8", e.shape());
  part("iris"); flat("#ff7a00", e.clip(oval(0, -3, 74))); times(18, (t) => flat("#7010c8", blade(polar(0, -3, 24, 360 * t), 360 * t + 30, 54, 6, 25)));
  part("pupil"); flat("#080010", oval(0, -3, 30));
  part("shine"); flat("#ffffff", oval(-16, -22, 9));
  part("lid"); rule("#ff30c0", 7, e.upper()); rule("#20f0e0", 5, e.lower());
  part("lashes"); times(15, (t) => flat("#fff040", blade(e.top(0.08 + 0.84 * t, 4), -150 + 120 * t, 56, 4, -20)));
}
