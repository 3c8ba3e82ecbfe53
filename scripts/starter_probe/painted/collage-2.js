// Newsprint, tape and a halftone lid.
const GROUND = "#ebe5d6";

function paint() {
  const e = almond(180, 88, 76, { y: 15, tilt: -10 });
  times(150, (_, i) => flat("#6a665e", block(-246 + (i % 3) * 168, -248 + floor(i / 3) * 10, random(110, 155), 3.5)));
  [["#ffffff", 8], ["#e8508a", 0]].forEach(([c, g]) => flat(c, torn(-225 - g, -150 - g, 440 + 2 * g, 310 + 2 * g))); flat("#28a0c8", torn(70, 130, 190, 120));
  times(330, (_, i) => flat("#801040", dot(-205 + (i % 30) * 14, -135 + floor(i / 30) * 14, 5 - floor(i / 30) * 0.35))); flat("#f0e090b0", rough(block(-250, -185, 120, 44), 12)); flat("#f0e090b0", rough(block(140, -180, 110, 44), 12));
  part("white"); flat("#00000050", shifted(e.shape(4), 6, 8)); flat("#fffdf4", rough(e.shape(), 3));
  part("iris"); times(9, (_, i) => flat(["#e8a020", "#b86818", "#f0c850"][i % 3], [[10, 10], ...times(4, (u) => polar(10, 10, random(70, 77), 40 * (i + u)))]));
  part("pupil"); flat("#181414", rough(oval(10, 10, 32, 32, 9), 3));
  part("shine"); flat("#ffffff", [[-16, -20], [8, -14], [-10, 4]]);
  part("lid"); flat("#202028", rough(e.band(16), 4));
  part("lashes"); times(8, (t) => rule("#202028", 11, hair(e.top(0.12 + 0.76 * t, 6), -130 + 80 * t, random(42, 66)))); times(6, (t) => rule("#202028", 6, hair(e.bottom(0.2 + 0.6 * t), 115 - 50 * t, 28)));
}
