// Red and cyan ghosts under scanlines.
const GROUND = "#0a0b1c";

function paint() {
  const e = almond(195, 105, 82);
  times(26, () => flat(random(["#ff205080", "#20e8ff70", "#6030ff70"]), block(random(-300, 200), random(-256, 256), random(60, 220), random(3, 16))));
  part("white"); flat("#ff1f4f", shifted(e.shape(), -14, 2)); flat("#10e0ff", shifted(e.shape(), 14, -2)); flat("#e8ecf8", e.shape());
  part("iris"); flat("#ff2a70", e.clip(oval(-9, -4, 80))); flat("#12a0d8", e.clip(oval(3, -4, 78)));
  times(40, (t) => rule("#b8ffffa0", 2, [polar(3, -4, 36, 360 * t), polar(3, -4, random(55, 74), 360 * t)]));
  part("pupil"); flat("#05050f", oval(3, -4, 33));
  part("shine"); flat("#ffffff", block(-30, -42, 26, 18));
  part("lid"); flat("#1a0830", e.band(16));
  part("lashes"); times(15, (t) => ["#ff2a70", "#30f0ff"].forEach((c, k) => flat(c, blade(shifted([e.top(0.1 + 0.8 * t, 12)], k * 7, 0)[0], -135 + 90 * t, 58, 3))));
  part("scene"); times(86, (t) => flat("#00000060", block(-256, -256 + 512 * t, 512, 2.4)));
}
