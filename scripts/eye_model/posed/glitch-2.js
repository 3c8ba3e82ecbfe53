// An eye in fat pixels whose rows have slipped.
const [DEEP, IRIS, GLOW] = ["#14346e", "#2f6fc4", "#9cc8f4"], GX = 0, GY = 0, OPEN = 1;
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#140820"); noStroke();
  for (let y = -256; y < 256; y += 8) {
    const slip = random() < 0.16 ? random(-26, 26) : 0;
    for (let x = -256; x < 256; x += 8) {
      const k = 1 - sq(x / 200), top = 12 - 100 * OPEN * k, r = dist(x, y, GX, GY + 4);
      let c = random() < 0.05 ? color(random(["#60206a", "#104a60"])) : null;
      if (k > 0 && y > top && y < 12 + 86 * k) c = dist(x, y, GX + 22, GY - 16) < 13 ? color(255) : r < 30 ? color(6) : r < 80 ? lerpColor(color(r > 68 ? DEEP : IRIS), color(GLOW), random(0.35)) : color(random(205, 240), 225, 240);
      else if (k > -0.05 && y > top - 20 && y <= top) c = color("#ff3ca8");
      else if (k > 0.1 && y > top - 66 && y < top && abs((x / (1 + (top - y) / 260) + 400) % 40) < 9) c = color("#50f0ff");
      else if (abs(x) < 180 && abs(y + 190 - sq(x) / 800) < 10) c = color("#b060ff");
      if (c) { fill(255, 0, 80, 110); rect(x + slip - 5, y, 8, 6); fill(c); rect(x + slip, y, 8, 6.5); }
    }
  }
}
