// A violet eye among lily stems, all in brushwork.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#dfe2c8");
  const opening = [];
  for (let a = 0; a < 360; a += 15) opening.push([176 * cos(a), (a < 180 ? 58 : -82) * sq(sin(a))]);
  brush.noStroke(); brush.bleed(0.15); brush.fill("#c8a468", 120); brush.circle(0, 0, 215);
  brush.bleed(0.02); brush.fill("#fffaf0", 255); brush.polygon(opening); brush.polygon(opening);
  brush.fill("#68489a", 240); brush.circle(0, -10, 66); brush.fill("#50785a", 190);
  for (const s of [-1, 1]) for (let i = 0; i < 3; i++) brush.polygon([[s * 200, 220 - i * 60], [s * 226, 170 - i * 60], [s * 252, 160 - i * 60], [s * 238, 205 - i * 60]]);
  brush.noFill(); brush.set("pen", "#40301c", 4); brush.spline([...opening, opening[0]], 0.5); brush.circle(0, -10, 66);
  for (let x = -140; x <= 140; x += 20) brush.spline([[x, -82 + sq(x) / 380], [x * 1.08, -112 + sq(x) / 380], [x * 1.2 + 14, -130 + sq(x) / 380]], 1);
  brush.set("pen", "#8a6420", 3.5); brush.circle(0, 0, 216); brush.circle(0, 0, 226);
  for (const s of [-1, 1]) for (const [cx, cy, r] of [[70, 140, 50], [205, -205, 44], [60, -175, 30]]) {
    const curl = [];
    for (let a = 0; a < 700; a += 25) curl.push([s * (cx + r * (1 - a / 760) * cos(a + 140)), cy + r * (1 - a / 760) * sin(a + 140)]);
    brush.spline(curl, 0.8);
  }
  brush.reBlend(); noStroke(); fill(20); circle(0, -10, 52); fill(255); circle(16, -28, 15);
  noLoop();
}
