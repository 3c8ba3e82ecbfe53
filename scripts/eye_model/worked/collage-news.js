// Newsprint, kraft paper and a halftone iris, each with a torn white edge.
function paint() {
  background("#b89468"); const e = lids(190, 96, 78);
  const scrap = (tone, points) => { flat("#00000038", points.map(([x, y]) => [x + 5, y + 6])); flat("#faf6ea", torn(points, 6)); flat(tone, torn(points, 3).map(([x, y]) => [x * 0.985, y * 0.985 - 2])); };
  scrap("#2f5d74", oval(-190, -190, 170, 120, 22)); scrap("#d8b23c", oval(200, 200, 190, 100, 22)); scrap("#c9503c", e.shape(48)); scrap("#e9e4d4", e.shape());
  fill(70, 150); span(-70, 80, 15, (y) => span(-170, 150, 11, (x) => y > e.top(x) + 6 && y < e.low(x + 20) - 8 && rect(x, y, random(12, 25), 3)));
  scrap("#4c9a5c", oval(44, 2, 76, 76, 20)); fill("#173c24");
  span(-70, 70, 14, (y) => span(-70, 70, 14, (x) => mag(x, y) < 70 && circle(44 + x, 2 + y, 2 + mag(x, y) / 13)));
  scrap("#15120f", oval(44, 2, 31, 31, 9)); flat("#fff", torn(oval(26, -18, 12, 12, 4), 3)); scrap("#1c1a20", e.band(22));
  span(-150, 150, 8, (x) => scrap("#1c1a20", [[x - 9, e.top(x) - 10], [x * 1.3 - 6, e.top(x) - random(60, 86)], [x * 1.3 + 7, e.top(x) - 70], [x + 9, e.top(x) - 10]]));
}
