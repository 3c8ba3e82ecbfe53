// A grey eye behind heavy interference.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#101014");
  noStroke(); blendMode(ADD);
  [[[255, 0, 0], -11], [[0, 255, 0], 0], [[0, 0, 255], 11]].forEach(([rgb, dx]) => {
    for (let y = -190; y < 120; y += 6) for (let x = -222; x < 222; x += 6) {
      const lid = 100 * (1 - sq(x / 200)), r = mag(x, y + 8), open = y > -lid && y < 0.8 * lid;
      const lash = !open && y < 0 && y > -lid - 52 && abs(x) < 190 && floor(atan2(y - 170, x) / 2) % 3 === 0;
      const light = open ? (mag(x + 22, y + 30) < 13 ? 1 : r < 34 ? 0 : r < 78 ? 0.42 : 0.9) : lash ? 0.7 : 0;
      if (light) { fill(...rgb.map((v) => v * light)); rect(x + dx + 40 * max(0, noise(y / 9 + 50) - 0.55), y, 6, 4); }
    }
  });
  for (let i = 0; i < 900; i++) { fill(random(["#600030", "#005060", "#303030"])); rect(random(-256, 256), 6 * floor(random(-43, 43)), random(4, 40), 4); }
  blendMode(BLEND);
  noLoop();
}
