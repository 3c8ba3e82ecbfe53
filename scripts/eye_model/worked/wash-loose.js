// Brush calls alone: loose washes and charcoal.
function paint() {
  background("#f7f1e4"); const e = lids(190, 92, 66, 20, 0.04, 1.1);
  wash("#d8a078", 90, e.shape(120), 0.3); wash("#94586c", 120, e.band(66), 0.15); wash("#b87860", 90, [...e.lower(36), ...e.lower().reverse()], 0.15);
  wash("#70a040", 220, e.clip(oval(30, 4, 74)), 0.03); wash("#24602c", 200, e.clip(oval(30, -4, 72)), 0.03); wash("#c8a030", 160, oval(30, 4, 44), 0.05);
  span(0, 354, 59, (a) => pen("HB", "#14381c", 1.6, e.clip([[30 + 34 * cos(a), 4 + 34 * sin(a)], [30 + random(56, 74) * cos(a), 4 + 70 * sin(a)]])));
  span(0, 2, 2, () => wash("#0c0a0c", 255, oval(30, 4, 30), 0.02)); wash("#d86868", 150, oval(-168, 16, 20, 12));
  span(0, 9, 3, (g) => pen("charcoal", "#20161a", 3, e.upper(g))); pen("2B", "#40282a", 2, e.lower()); pen("2B", "#503034", 2, e.upper(44).slice(3, 28));
  span(-140, 180, 30, (x) => pen("2B", "#181014", 2.4, curl(x, e.top(x), -88 + x / 4, random(40, 66), 50, 5)));
  span(-90, 160, 14, (x) => pen("HB", "#281c20", 1.6, curl(x, e.low(x), 86 - x / 5, 24, -20, 3)));
  span(-190, 170, 60, (x) => pen("2B", "#4a3020", 2, curl(x, -146 - 44 * cos(x / 2.3) + random(-10, 10), -30 + x / 6, 40, 20, 3)));
  flat("#ffffffe8", oval(10, -18, 13, 10));
}
