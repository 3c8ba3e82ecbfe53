// Rainbow ripples spreading from the lids.
const GROUND = "#2a0850";

function paint() {
  const e = almond(175, 92, 78), tones = ["#ff2d8a", "#ff8a00", "#ffe600", "#28d860", "#00b8ff", "#7a28f0"];
  times(20, (t, i) => flat(tones[i % 6], times(121, (u) => { const r = 400 - 290 * t + 11 * sin(3600 * u + i * 25); return [1.15 * r * cos(360 * u), 0.9 * r * sin(360 * u)]; })));
  part("white"); flat("#200640", e.shape(10)); flat("#fff8e8", e.shape());
  part("iris"); times(6, (t, i) => flat(tones[5 - i], e.clip(oval(0, -4, 78 - 42 * t))));
  part("pupil"); flat("#10021c", oval(0, -4, 28));
  part("shine"); flat("#ffffff", oval(-20, -24, 10));
  part("lashes"); times(13, (t) => flat("#200640", blade(e.top(0.08 + 0.84 * t, 4), -150 + 120 * t, 62, 7, 20))); times(9, (t) => flat("#200640", blade(e.bottom(0.15 + 0.7 * t, 4), 135 - 90 * t, 36, 5)));
}
