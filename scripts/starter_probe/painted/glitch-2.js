// A green phosphor screen whose rows slip.
const GROUND = "#03120a";

function paint() {
  const e = almond(205, 110, 90, { y: 10 });
  wash("#0c6a34", 120, oval(0, 0, 250, 190), 0.3);
  const slip = (y) => (noise(floor(y / 21) * 3.3 + 40) - 0.5) * 44;
  const rows = (tone, inside) => { for (let y = -200; y < 200; y += 7) { let from = null; for (let x = -240; x <= 240; x += 4) { if (inside(x, y)) from ??= x; else if (from !== null) { flat(tone, block(from + slip(y), y, x - from, 5)); from = null; } } } };
  const open = (x, y) => abs(x) < 205 && y > e.top(x / 410 + 0.5)[1] && y < e.bottom(x / 410 + 0.5)[1];
  part("white"); rows("#ff30b0", (x, y) => open(x + 12, y)); rows("#c8ffd8", open);
  part("iris"); rows("#14b060", (x, y) => dist(x, y, 0, 4) < 80);
  part("pupil"); rows("#020a06", (x, y) => dist(x, y, 0, 4) < 38);
  part("shine"); flat("#ffffff", block(-34, -30, 24, 16));
  part("lashes"); times(13, (t) => rule("#60ff9a", 5, hair(e.top(0.1 + 0.8 * t, 6), -130 + 80 * t, 52)));
  part("brow"); rows("#38d878", (x, y) => abs(x) < 170 && abs(y + 186 - sq(x) / 1100) < 9);
}
