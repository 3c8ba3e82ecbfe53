// Layered tissue and card.
const GROUND = "#27404c";

function paint() {
  const e = almond(195, 96, 84, { power: 0.9 });
  times(13, () => { const p = torn(random(-300, 140), random(-300, 160), random(120, 220), random(70, 150)); flat("#f8f0e0", shifted(p, 3, 5)); flat(random(["#d87850", "#e8c878", "#88a898", "#b84858", "#d8ccb0"]), p); });
  wash("#704828", 70, torn(-230, 100, 300, 130)); times(140, (_, i) => flat("#20283090", dot(70 + (i % 14) * 13, -245 + floor(i / 14) * 13, 2 + (i % 14) / 5)));
  part("white"); [["#00000060", 40], ["#f8f0e0", 34], ["#a85868", 28], ["#f4eedc", 0]].forEach(([c, g]) => flat(c, rough(e.shape(g), 4))); times(9, (t) => rule("#a8a090", 2, [[-120, -40 + 80 * t], [120, -40 + 80 * t]]));
  part("iris"); [["#ffffff", 82], ["#2848a0", 77], ["#70a8d8", 55]].forEach(([c, r]) => flat(c, rough(oval(-10, -2, r, r, 22), 4)));
  part("pupil"); flat("#101018", rough(oval(-10, -2, 31, 31, 14), 3));
  part("shine"); flat("#fff8e8", rough(dot(12, -26, 12), 3));
  part("lashes"); times(11, (t) => flat(random(["#181418", "#302028"]), rough(blade(e.top(0.08 + 0.84 * t), -145 + 110 * t, 72, 11), 2)));
}
