// A red and black screen print with a low brow and a tear.
function paint() {
  background("#ece6da"); const e = lids(195, 70, 56, 22, 0.08), coal = "#17161a", red = "#dc2f24";
  flat(red, [[-256, -256], [256, -256], [256, -20], [-256, -90]]);
  flat(coal, [[-215, -170], [220, -70], [214, -34], [-200, -128]]);
  flat(coal, e.shape(13)); flat(coal, e.band(30)); flat("#fbf8f0", e.shape()); flat("#cfc8ba", e.clip([...e.upper(), ...e.upper().map(([x, y]) => [x, y + 20]).reverse()]));
  flat(coal, e.clip(oval(50, 20, 72))); flat("#5c6f86", e.clip(oval(50, 20, 63))); flat("#9db0c4", e.clip(span(0, 180, 16, (a) => [50 + 50 * cos(a), 20 + 50 * sin(a)]))); flat(coal, oval(50, 20, 28)); flat("#fff", oval(32, 2, 10));
  span(-170, -30, 4, (x) => taper(coal, [[x, e.top(x) - 10], [x - 44, e.top(x) - 58]], 12));
  flat("#2a62b8", [[-60, 96], ...span(-25, 205, 14, (a) => [-60 + 26 * cos(a), 164 + 26 * sin(a)])]);
  brush.set("spray", "#ece6da", 2); span(-230, 230, 6, (y) => brush.line(-256, y, 256, y + 10));
}
