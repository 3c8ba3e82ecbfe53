// A round, tearful eye in soft washes, with heavy lower lashes.
function paint() {
  background("#fff0ea"); const e = lids(170, 128, 118, 14, 0, 0.55), ink = "#3a1c24";
  wash("#ff9fb0", 90, oval(20, 200, 190, 46), 0.25); wash("#f4b4a0", 100, e.band(52), 0.1); flat("#fff", e.shape()); wash("#b4b0e0", 90, e.clip(oval(0, -100, 170, 56)), 0.03);
  span(0, 1, 16, (t) => flat(lerpColor(color("#1c2438"), color("#c4ccdc"), t), e.clip(oval(0, 8 + 70 * t, 102 - 44 * t, 120 - 84 * t))));
  flat("#0e1020", oval(0, -4, 38, 54)); flat("#fff", oval(-42, -46, 30, 34)); flat("#fff", oval(48, 52, 13)); flat("#ffffffb0", span(0, 315, 7, (a, i) => [-36 + (i % 2 ? 4 : 18) * cos(a), 70 + (i % 2 ? 4 : 18) * sin(a)]));
  flat(ink, e.band(24)); for (const x of [-160, -130, 96, 132, 160]) taper(ink, curl(x, e.top(x) - 6, -90 + x / 2.4, 64, -x / 3, 6), 11);
  taper(ink, e.lower().slice(7, 25), 1, 4); for (const x of [-60, -10, 40, 86]) taper(ink, curl(x, e.low(x), 90 - x / 3, 34, 0, 4), 5);
  pen("pen", "#a06868", 3, e.upper(50).slice(6, 24)); taper("#8a5a50", span(-150, 160, 12, (x) => [x, -212 + sq(x + 60) / 900]), 6, 1); flat("#bfe4fcd0", oval(132, 122, 22, 26));
}
