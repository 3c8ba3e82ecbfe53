// A teal eye on vermilion and navy blocks.
const GROUND = "#e4452f";

function paint() {
  const e = almond(200, 108, 108);
  flat("#16284a", block(-256, 0, 512, 256)); flat("#f4b824", oval(0, 0, 205)); times(5, (t) => flat("#f6eed8", block(-236 + 100 * t, 205, 12, 36)));
  part("white"); flat("#121218", e.shape(13)); flat("#f6eed8", e.shape());
  part("iris"); flat("#121218", oval(0, 0, 86)); flat("#12908a", oval(0, 0, 77));
  part("pupil"); flat("#121218", oval(0, 0, 38));
  part("shine"); flat("#f6eed8", oval(28, -28, 16));
  part("lashes"); times(7, (t) => flat("#121218", blade(e.top(0.16 + 0.68 * t), -135 + 90 * t, 74, 15)));
}
