// Neon outlines with dead pixels.
const GROUND = "#16042a";

function paint() {
  const e = almond(200, 118, 96, { power: 1.2 });
  times(90, () => flat(random(["#ff00c860", "#00ffe060", "#4020ff80"]), block(16 * floor(random(-16, 16)), 16 * floor(random(-16, 16)), 16 * ceil(random(4)), 16)));
  part("white"); flat("#3a2a78", e.shape());
  part("iris"); times(5, (t, i) => flat(["#00ffe0", "#1060d0", "#40b8ff", "#8030e0", "#ff60d8"][i], oval(i % 2 ? 5 : -4, -6, 84 - 42 * t)));
  part("pupil"); flat("#080010", oval(0, -6, 32));
  part("shine"); flat("#ffffff", block(12, -36, 18, 18));
  part("lid"); [["#ff0060", -9], ["#00ffe0", 9], ["#ffffff", 0]].forEach(([c, d]) => { rule(c, 6, shifted(e.upper(), d, d / 2)); rule(c, 4, shifted(e.lower(), d, d / 2)); });
  part("lashes"); times(11, (t) => ["#ff0060", "#c0fff8"].forEach((c, k) => rule(c, 4, shifted(hair(e.top(0.14 + 0.72 * t), -140 + 100 * t, 60), 6 * k, 0))));
  part("scene"); times(74, (t) => flat("#00000070", block(-256, -256 + 512 * t, 512, 3)));
}
