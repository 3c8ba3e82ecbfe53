// A drowsy eye in thin washes, among gilded strands of hair.
function paint() {
  background("#efe4c8"); const e = lids(186, 44, 64, 20, -0.04), sepia = "#4a3320";
  wash("#c9a24e", 110, oval(0, 0, 250, 250, 18), 0.1); wash("#c08c84", 130, e.band(84), 0.15); wash("#8c6c8c", 110, e.band(44));
  flat("#f7f0de", e.shape()); wash("#a89478", 70, e.clip(oval(0, -20, 180, 34)));
  flat("#9a7cb4", e.clip(oval(8, 12, 70))); wash("#4c2c78", 150, e.clip(oval(8, 4, 68)), 0.03);
  span(0, 350, 35, (a) => pen("HB", "#e8d490", 1.4, e.clip([[8 + 32 * cos(a), 12 + 32 * sin(a)], [8 + 62 * cos(a), 12 + 62 * sin(a)]])));
  flat("#20141c", e.clip(oval(8, 12, 28))); flat("#fff", oval(26, 2, 7)); flat(sepia, e.band(10)); pen("2B", sepia, 2, e.lower()); pen("2B", sepia, 1.6, e.upper(62));
  span(-140, 176, 20, (x) => pen("pen", sepia, 2.4, curl(x, e.top(x) - 2, -70 + x / 4, 60 + x / 7, 120)));
  span(0, 7, 7, (k) => { pen("pen", "#96701e", 2.6, span(-256, 256, 30, (x) => [x, -150 - 11 * k - 40 * cos(x * 0.7 + k * 7)])); pen("pen", "#6f8458", 2.4, curl(-240, 150 + 12 * k, 12, 420 - 26 * k, -520, 36)); });
}
