// Strips of ledger and wrapping paper.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#d8c8a8");
  noStroke();
  for (let y = -280; y < 256; y += 78) for (const [tone, drop] of [["#fbf7ec", 0], [random(["#b8483c", "#e0c070", "#50708a", "#d8d0bc", "#c88890"]), 7]]) {
    fill(tone); beginShape(); for (let x = -264; x <= 264; x += 12) vertex(x, y + drop + 40 * noise(x / 70 + 9, y + 300) + random(4)); vertex(264, 300); vertex(-264, 300); endShape(CLOSE);
  }
  fill(40, 150); for (let y = 150; y < 240; y += 11) for (let x = -240; x < -40; x += 11) ellipse(x, y, 6, 6, 8);
  for (let y = -236; y < -160; y += 9) rect(70, y, random(90, 170), 3);
  const piece = (tone, points) => { fill(0, 70); beginShape(); points.forEach(([x, y]) => vertex(x + 5, y + 6)); endShape(CLOSE); fill(tone); beginShape(); points.forEach(([x, y]) => vertex(x + random(-3, 3), y + random(-3, 3))); endShape(CLOSE); };
  const round = (rx, ry, k) => Array.from({ length: 26 }, (_, i) => [rx * cos(i * 13.85), ry * sin(i * 13.85) * pow(abs(sin(i * 13.85)), k)]);
  for (let x = -150; x <= 150; x += 43) piece("#24201e", [[x - 9, -70 + sq(x) / 500], [x + 9, -70 + sq(x) / 500], [x * 1.3 + 6, -150 + sq(x) / 500], [x * 1.3 - 6, -152 + sq(x) / 500]]);
  piece("#24201e", round(204, 102, 0.7)); piece("#f6f0e0", round(186, 86, 0.7)); piece("#3c8858", round(74, 74, 0)); piece("#161414", round(32, 32, 0)); fill(255); rect(12, -34, 18, 18);
  noLoop();
}
