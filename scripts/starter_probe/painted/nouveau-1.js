// A gold halo with whiplash vines.
const GROUND = "#efe0b8";

function paint() {
  const e = almond(165, 80, 60, { y: 10, tilt: 6 });
  flat("#b8923c", oval(0, 0, 238)); flat("#7f9a78", oval(0, 0, 230)); times(28, (t) => flat("#ecd490", oval(...polar(0, 0, 212, 360 * t), 12))); flat("#5a4420", oval(0, 0, 195)); flat("#f0d4b0", oval(0, 0, 192));
  for (const s of [-1, 1]) for (const v of [-1, 1]) { rule("#6a5424", 4, coil(s * 205, v * 208, 46, 90, s * v * 620)); rule("#8a6a28", 3, coil(s * 62, 128, 42, 90 - s * 90, s * 560)); flat("#4f7458", blade([s * 240, v * 160], 90 + s * 10 + (v > 0 ? 180 : 0), 80, 12, 30, true)); }
  part("white"); flat("#fbf4e0", e.shape());
  part("iris"); flat("#23483c", e.clip(oval(0, 2, 66))); times(16, (t) => flat("#78b090", blade(polar(0, 2, 24, 360 * t), 360 * t, 37, 6, 0, true)));
  part("pupil"); flat("#1c140c", oval(0, 2, 26));
  part("shine"); flat("#fff8e0", oval(-16, -16, 9));
  part("lid"); flat("#3a2814", e.band(11)); rule("#3a2814", 3, e.lower()); rule("#a07838", 3, e.upper(34));
  part("lashes"); times(13, (t) => flat("#3a2814", blade(e.top(0.12 + 0.8 * t, 6), -115 + 60 * t, 56, 3, 45)));
}
