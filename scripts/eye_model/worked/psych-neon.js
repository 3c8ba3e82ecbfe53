// Marker lines on black, with no white at all.
function paint() {
  background("#08020f"); const e = lids(180, 92, 72), tones = ["#ff2fa8", "#ffb020", "#40ff70", "#28d8ff", "#a860ff"];
  span(20, 300, 17, (g, i) => { const path = e.shape(g).map(([x, y], k) => [x, y + (g / 26) * sin(k * 50)]); taper(tones[i % 5], path, 3, 3); });
  flat("#2c1050", e.shape()); flat("#062c14", e.clip(oval(-52, 2, 74)));
  span(0, 345, 23, (a, i) => taper(i % 2 ? "#40ff70" : "#c8ff40", e.clip(curl(-52 + 26 * cos(a), 2 + 26 * sin(a), a, 42, 60, 5)), 2, 5));
  flat("#000", oval(-52, 2, 29)); flat("#fff", oval(-40, -10, 8)); flat("#fff0fa", e.band(10)); taper("#fff0fa", e.lower(), 2.5, 2.5);
  span(-156, 156, 14, (x) => taper("#fff0fa", curl(x, e.top(x), -90 + x / 4, 70, x / 3), 4));
}
