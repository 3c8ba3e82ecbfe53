// A mid-century eye with a tear.
const GROUND = "#f3b7c0";

function paint() {
  const e = almond(190, 80, 84, { y: -10 });
  flat("#0f5a58", [[-256, 256], [-256, 60], [256, 170], [256, 256]]); flat("#f06a28", e.band(86)); flat("#fbd040", e.band(48)); flat("#2a58d0", [[70, 100], ...times(15, (t) => polar(70, 180, 36, -30 + 240 * t))]);
  part("white"); flat("#fffaf0", e.shape());
  part("iris"); flat("#5a2c88", e.clip(oval(-22, -14, 80))); flat("#a078d0", e.clip(oval(-22, -14, 58)));
  part("pupil"); flat("#18142a", oval(-22, -14, 34));
  part("shine"); flat("#fffaf0", [[-22, -14], polar(-22, -14, 52, -65), polar(-22, -14, 52, -30)]);
  part("lid"); flat("#18142a", e.band(16));
  part("lashes"); times(7, (t) => flat("#18142a", blade(e.bottom(0.14 + 0.72 * t, -2), 130 - 80 * t, 44, 11)));
  part("brow"); rule("#18142a", 24, bow(0, -165, 170, 50));
}
