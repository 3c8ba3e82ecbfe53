// Twisting rays and melting drips.
const GROUND = "#ffcf10";

function paint() {
  const e = almond(185, 104, 80, { y: -8 });
  times(30, (_, i) => flat(["#ff3c00", "#d010c0", "#10c8b0"][i % 3], [...times(24, (u) => polar(0, 0, 390 * u, i * 12 + 16 * sin(620 * u))), ...times(24, (u) => polar(0, 0, 390 * (1 - u), i * 12 + 8 + 16 * sin(620 * (1 - u))))]));
  part("white"); ["#3a0878", "#80ff20", "#ff40a0", "#3a0878"].forEach((c, i) => flat(c, e.shape(44 - 12 * i))); flat("#fffbe0", e.shape());
  part("iris"); flat("#3a0878", e.clip(oval(0, -16, 82))); flat("#00c0ff", star(0, -16, 78, 52, 16)); flat("#ff40a0", star(0, -16, 56, 38, 12));
  part("pupil"); flat("#100020", oval(0, -16, 29));
  part("shine"); flat("#ffffff", oval(18, -34, 9));
  part("lashes"); times(11, (t) => flat("#20044a", blade(e.top(0.1 + 0.8 * t), -145 + 110 * t, 92, 8, 30))); times(7, (t) => { const p = e.bottom(0.2 + 0.6 * t), n = random(50, 110); rule("#3a0878", 9, hair(p, 90, n)); flat("#3a0878", oval(p[0], p[1] + n, 9, 13)); });
}
