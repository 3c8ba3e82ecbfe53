// Paper cut-out shapes with leaf lashes, in three inks.
function paint() {
  background("#f6ecd8"); const e = lids(190, 58, 76, 14), blue = "#1c3f94";
  flat("#f3a6a0", [[-256, -256], [90, -256], [-40, 256], [-256, 256]]); flat("#f5c327", oval(170, 170, 110));
  flat(blue, [...lids(200, 128, 0, 14).upper(), ...e.upper().reverse()]); flat("#ee5a3a", e.band(44));
  flat(blue, e.shape(11)); flat("#fffaf0", e.shape());
  flat("#8a4a22", e.clip(oval(6, 6, 80))); flat("#c9853c", e.clip(oval(6, 6, 58))); flat("#16142a", e.clip(oval(6, 6, 32))); flat("#fffaf0", oval(30, -10, 12));
  span(-150, 150, 7, (x) => { push(); translate(x * 1.15, lids(200, 128, 0, 14).top(x) - 26); rotate(x / 3.2); flat(blue, oval(0, 0, 11, 40)); pop(); });
  span(-100, 100, 4, (x) => flat("#ee5a3a", oval(x, e.low(x) + 36, 9)));
}
