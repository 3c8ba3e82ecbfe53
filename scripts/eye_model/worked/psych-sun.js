// Flames all round a melting eye with a rippled white.
function paint() {
  background("#2a0a52"); const e = lids(178, 96, 84), hue = (h, v = 100) => color(`hsb(${floor(h + 720) % 360}, 90%, ${v}%)`);
  span(0, 350, 35, (a, i) => taper(hue(i * 40), span(60, 400, 20, (r) => [r * cos(a + 7 * sin(r * 2.4)), r * sin(a + 7 * sin(r * 2.4))]), 4, 26));
  span(66, 11, 5, (g, i) => flat(hue(300 + i * 50), e.shape(g)));
  flat("#fff3c8", e.shape()); span(170, 90, 5, (r, i) => flat(i % 2 ? "#fff3c8" : "#ffc0e4", e.clip(oval(0, 4, r, r, 70))));
  span(80, 36, 6, (r, i) => flat(hue(265 + (i % 2) * 25, i % 2 ? 100 : 55), e.clip(span(0, 360, 72, (a) => [(r + 3 * sin(a * 12)) * cos(a), 4 + (r + 3 * sin(a * 12)) * sin(a)]))));
  flat("#10021c", oval(0, 4, 29)); flat("#fff", oval(-16, -12, 9)); flat("#1a0430", e.band(17)); taper("#1a0430", e.lower(), 3, 3);
  span(-160, 160, 10, (x) => taper("#1a0430", span(0, 1, 10, (t) => [x * (1 + 0.35 * t) + 7 * sin(t * 400), e.top(x) - 92 * t]), 8));
  span(-110, 110, 4, (x) => { const drop = random(36, 70); taper("#1a0430", [[x, e.low(x)], [x, e.low(x) + drop]], 3, 6); flat("#1a0430", oval(x, e.low(x) + drop, 9)); });
}
