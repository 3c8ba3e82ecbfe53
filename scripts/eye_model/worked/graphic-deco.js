// An art deco poster: a winged liner, stepped shadow and a segmented iris.
function paint() {
  background("#0f3b46"); const e = lids(185, 88, 70, 24, -0.06), gold = "#e8b04a", coal = "#14161c";
  flat("#e4593c", oval(0, 10, 238, 238, 60));
  flat(gold, e.band(92)); flat("#f4d9a8", e.band(62)); flat("#0f3b46", e.band(38));
  flat("#f8f0dc", e.shape());
  flat("#1f7f74", e.clip(oval(-48, 16, 76)));
  span(0, 330, 11, (a, i) => i % 2 && flat("#63c2a4", e.clip([[-48, 16], ...span(a, a + 30, 3, (t) => [-48 + 64 * cos(t), 16 + 64 * sin(t)])])));
  flat(coal, oval(-48, 16, 32)); flat("#f8f0dc", oval(-30, -2, 11, 11, 4));
  flat(coal, [...e.upper(20), [250, -44], ...e.upper().reverse()]); taper(coal, e.lower(), 2, 7);
  for (const x of [30, 75, 120]) taper(coal, [[x, e.low(x)], [x + 16, e.low(x) + 40]], 8);
}
