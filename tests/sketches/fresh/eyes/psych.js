// Marbled waves rolling out from an amber eye.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#30086a");
  noStroke(); colorMode(HSB);
  for (let k = 26; k > 0; k--) {
    fill((k * 47) % 360, 90, k % 2 ? 100 : 70); beginShape();
    for (let a = 0; a < 360; a += 4) { const r = 90 + k * 13 + (6 + k) * sin(a * 5 + k * 22); vertex(1.2 * r * cos(a), 0.9 * r * sin(a)); }
    endShape(CLOSE);
  }
  colorMode(RGB);
  for (const [tone, w, h] of [["#200448", 196, 128], ["#fff0f8", 172, 106]]) { fill(tone); beginShape(); vertex(-w, 0); bezierVertex(-70, -h, 70, -h, w, 0); bezierVertex(70, h, -70, h, -w, 0); endShape(); }
  for (let a = 0; a < 360; a += 20) { fill(a % 40 ? "#ff9800" : "#e01890"); arc(0, 0, 150, 150, a, a + 20, PIE); }
  fill("#10021e"); circle(0, 0, 62); fill(255); circle(-16, -18, 16);
  brush.set("pen", "#200448", 7);
  for (let x = -140; x <= 140; x += 28) brush.spline([[x, -92 + sq(x) / 380], [x * 1.1, -122 + sq(x) / 380], [x * 1.35, -144 + sq(x) / 380]], 1);
  noLoop();
}
