// Only brushes: a green eye with a heavy lid.
const GROUND = "#ead2bc";

function paint() {
  const e = almond(190, 78, 62, { y: 10 });
  wash("#a86c58", 110, e.shape(70), 0.25);
  part("white"); wash("#ffffff", 255, e.shape(), 0.02); wash("#ffffff", 255, e.shape(-6), 0.02);
  part("iris"); wash("#3a7a48", 255, e.clip(oval(0, 2, 70)), 0.03); wash("#3a7a48", 255, e.clip(oval(0, 2, 68)), 0.03);
  part("pupil"); times(3, () => wash("#100c0c", 255, oval(0, 2, 28), 0.02));
  part("lid"); times(4, (t) => pen("2B", "#100c0c", 3, e.upper(8 * t))); pen("2B", "#100c0c", 1.6, e.lower()); pen("HB", "#100c0c", 2, e.upper(36));
  part("lashes"); times(26, (t) => pen("2B", "#100c0c", 2.2, hair(e.top(0.08 + 0.88 * t, 4), -125 + 85 * t, 48, 22)));
  part("brow"); times(6, (t) => pen("charcoal", "#100c0c", 1.5, bow(0, -130 - 14 * t, 180, 44)));
  part("shine"); flat("#ffffff", oval(-20, -18, 10));
}
