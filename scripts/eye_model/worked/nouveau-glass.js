// Leaded glass: a petalled iris, and lashes that run on into vines.
function paint() {
  background("#d9c896"); const e = lids(180, 84, 60, 22, 0, 1.15), lead = "#3d2e1c";
  span(180, 360, 9, (a, i) => wash(i % 2 ? "#7c9468" : "#c99660", 150, oval(205 * cos(a), 40 + 215 * sin(a), 44, 44, 12)));
  flat("#b99a4e", e.shape(52)); flat("#e3c9a4", e.shape(40)); flat("#a8b48a", e.band(26)); flat("#f6eeda", e.shape());
  flat(lead, e.clip(oval(0, 10, 72))); flat("#56785a", e.clip(oval(0, 10, 68)));
  span(0, 330, 11, (a) => flat("#b6c486", e.clip(span(0, 360, 10, (t) => [(48 + 17 * cos(t)) * cos(a + 9 * sin(t)), 10 + (48 + 17 * cos(t)) * sin(a + 9 * sin(t))]))));
  flat(lead, oval(0, 10, 27)); flat("#fff8e4", oval(-14, -4, 8)); flat(lead, e.band(11)); taper(lead, e.lower(), 2, 2); taper(lead, e.upper(52), 1.5, 1.5); taper(lead, e.lower(52), 1.5, 1.5);
  span(-150, 150, 9, (x) => taper(lead, curl(x, e.top(x), -90 + x / 3.5, 150, x < 0 ? -430 : 430, 26), 3.2, 0.8));
  for (const s of [-1, 1]) span(0, 2, 2, (k) => taper("#8a6c2c", curl(s * 20, 170 + 24 * k, 90 - s * 96, 300 - 50 * k, s * 520, 40), 3, 1));
}
