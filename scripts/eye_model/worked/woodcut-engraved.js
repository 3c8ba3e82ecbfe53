// An engraving: every tone is a family of swelling lines.
function paint() {
  background("#efe6cf"); const e = lids(184, 82, 58, 26, -0.05, 1.1), ink = "#1a1512";
  span(14, 330, 30, (g) => { taper(ink, torn(e.upper(g), 0.8), 3.6 - (g % 90) / 32, 0.8); taper(ink, torn(e.lower(g), 0.8), 0.6, 1 + g / 110); });
  span(-190, 190, 46, (x) => taper(ink, curl(x, -140 - 44 * cos(x / 2.4) + random(-8, 8), -40 + x / 6, 50, 30, 4), 4));
  flat("#efe6cf", e.shape()); span(-170, 170, 44, (x) => taper(ink, [[x, e.top(x)], [x - 5, min(e.low(x), e.top(x) + 16 + abs(x) / 7)]], 1.8));
  flat(ink, e.clip(oval(0, 10, 70))); flat("#9a6030", e.clip(oval(0, 10, 63)));
  span(0, 352, 44, (a) => taper(ink, e.clip([[26 * cos(a), 10 + 26 * sin(a)], [random(48, 62) * cos(a), 10 + 58 * sin(a)]]), 2.2));
  flat(ink, oval(0, 10, 28)); flat("#efe6cf", oval(20, -10, 12, 9, 6)); flat(ink, torn(e.band(15), 1.5)); taper(ink, e.lower(), 2, 4);
  span(-130, 176, 15, (x) => taper(ink, curl(x, e.top(x) - 4, -80 + x / 4, 56, 50, 5), 5));
}
