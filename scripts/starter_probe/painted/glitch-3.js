// A pale tape with smeared bands.
const GROUND = "#d8d4e4";

function paint() {
  const e = almond(190, 92, 72, { tilt: 10 });
  wash("#8a70c8", 110, oval(0, -10, 235, 150), 0.25);
  part("white"); flat("#fbfbff", e.shape());
  part("iris"); flat("#00d8e8b0", e.clip(oval(-14, -6, 76))); flat("#ff2080a0", e.clip(oval(14, -6, 76))); flat("#b87a18", e.clip(oval(0, -6, 70)));
  part("pupil"); flat("#120818", oval(0, -6, 31));
  part("shine"); flat("#ffffff", oval(24, -30, 12));
  part("lid"); [["#00c8e8", -10], ["#ff2080", 10], ["#180c28", 0]].forEach(([c, d]) => { flat(c, shifted(e.band(15), d, d / 3)); rule(c, 4, shifted(e.lower(), d, 0)); });
  part("lashes"); times(20, (t) => flat("#180c28", blade(e.top(0.12 + 0.84 * t, 10), -120 + 80 * t, 52, 3, 18)));
  part("scene"); times(34, () => flat(random(["#00e0f0b0", "#ff2080b0", "#181028c0", "#f8f020a0", "#ffffffc0"]), block(random(-290, 220), random(-256, 256), random(30, 190), random(2, 11))));
  times(100, (t) => flat("#20104040", block(-256, -256 + 512 * t, 512, 2)));
}
