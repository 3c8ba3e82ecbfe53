// Bauhaus quarters and bars.
const GROUND = "#f1e8d4";

function paint() {
  const e = almond(185, 95, 95, { power: 0.85 });
  flat("#1c48a0", block(-256, -256, 256, 256)); flat("#f0b418", block(0, 0, 256, 256)); flat("#d8342a", oval(190, -185, 95)); times(4, (t) => flat("#18181c", block(-256, 150 + 78 * t, 210, 13)));
  part("white"); flat("#ffffff", e.shape());
  part("iris"); flat("#d8342a", oval(20, 0, 80)); flat("#f08030", times(19, (t) => polar(20, 0, 80, 180 * t)));
  part("pupil"); flat("#18181c", oval(20, 0, 38));
  part("shine"); flat("#ffffff", oval(0, -20, 13));
  part("lid"); flat("#18181c", e.band(24)); rule("#18181c", 7, e.lower());
  part("lashes"); times(5, (t) => rule("#18181c", 15, hair(e.top(0.2 + 0.6 * t, 10), -125 + 70 * t, 64)));
}
