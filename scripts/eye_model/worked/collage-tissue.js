// Overlapping tissue paper, with a mosaic iris that looks up.
function paint() {
  background("#f1e9da"); const e = lids(188, 104, 76, 22, 0.05, 0.9);
  span(0, 8, 8, () => flat(random(["#e8607090", "#f0b03090", "#40a0b090", "#9070c080"]), torn(oval(random(-230, 230), random(-230, 230), random(90, 150), random(70, 110), 7), 18)));
  fill("#20304090"); span(0, 9, 9, (y) => span(0, 13, 13, (x) => circle(-240 + 13 * x, 130 + 13 * y, 9 - x / 2)));
  span(-170, 170, 8, (x) => flat(random(["#7a3c70d0", "#c0587cd0"]), torn(oval(x, e.top(x) - 30, 40, 30, 5), 8)));
  flat("#fdfaf2", torn(e.shape(), 4)); flat("#d8d4e090", torn(oval(-120, 20, 50, 30, 5), 6));
  flat("#23407c", e.clip(torn(oval(0, -24, 78, 78, 16), 4)));
  span(0, 44, 44, () => { const a = random(360), r = random(40, 64); flat(random(["#3c78c8", "#78b0e4", "#1c54a0", "#b4d8f0"]), e.clip(torn(oval(r * cos(a), -24 + r * sin(a), 12, 12, 4), 4))); });
  flat("#14101c", torn(oval(0, -24, 31, 31, 8), 3)); flat("#fff", torn(oval(18, -40, 11, 11, 3), 2)); flat("#2a1c2c", torn(e.band(16), 3));
  span(-160, 160, 11, (x) => taper("#2a1c2c", torn([[x, e.top(x) - 4], [x * 1.28, e.top(x) - 66]], 5), 8, 1));
  span(-150, 130, 7, (x) => flat("#a04c48", torn([[x, e.low(x)], [x + 38, e.low(x + 38)], [x + 38, e.low(x + 38) + 12], [x, e.low(x) + 12]], 3)));
}
