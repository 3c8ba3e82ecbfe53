// Helpers for the sketches in worked/, each of which defines paint().
const span = (a, b, n, f) => Array.from({ length: n + 1 }, (_, i) => f(a + ((b - a) * i) / n, i));
const oval = (x, y, a, b = a, n = 36) => span(0, 360, n, (t) => [x + a * cos(t), y + b * sin(t)]);
const torn = (points, k) => points.map(([x, y]) => [x + random(-k, k), y + random(-k, k)]);
const curl = (x, y, angle, length, bend, n = 8) => span(0, 1, n, (t) => [(x += (length / n) * cos(angle + bend * t * t)), (y += (length / n) * sin(angle + bend * t * t))]);

function flat(tone, points) {
  brush.reBlend(); noStroke(); fill(tone);
  beginShape();
  for (const [x, y] of points) vertex(x, y);
  endShape(CLOSE);
}

function wash(tone, opacity, points, bleed = 0.08) {
  brush.noStroke(); brush.bleed(bleed); brush.fill(tone, opacity);
  brush.polygon(points.filter((_, i) => points.length < 20 || i % 3 === 0));
  brush.noFill();
}

function pen(kind, tone, weight, points) {
  brush.set(kind, tone, weight);
  for (let i = 1; i < points.length; i++) brush.line(...points[i - 1], ...points[i]);
}

// A stroke whose half-width runs from `first` to `last`.
function taper(tone, path, first, last = 0) {
  const side = (sign) => path.map(([x, y], i) => {
    const [[ax, ay], [bx, by]] = [path[max(i - 1, 0)], path[min(i + 1, path.length - 1)]];
    const k = (sign * lerp(first, last, i / (path.length - 1))) / dist(ax, ay, bx, by);
    return [x + (ay - by) * k, y + (bx - ax) * k];
  });
  flat(tone, [...side(1), ...side(-1).reverse()]);
}

// An opening. `top(x)` and `low(x)` are the lids' heights.
function lids(half, up, down, y = 10, slope = 0, power = 1) {
  const arch = (x) => pow(max(0, 1 - sq(x / half)), power);
  const top = (x) => y + slope * x - up * arch(x), low = (x) => y + slope * x + down * arch(x);
  const upper = (g = 0) => span(-half, half, 30, (x) => [x * (1 + g / 300), top(x) - g * (0.3 + 0.7 * arch(x))]);
  const lower = (g = 0) => span(-half, half, 30, (x) => [x * (1 + g / 300), low(x) + g * (0.3 + 0.7 * arch(x))]);
  const shape = (g = 0) => [...upper(g), ...lower(g).reverse()];
  return { top, low, upper, lower, shape, band: (g) => [...upper(g), ...upper().reverse()], clip: (points) => points.map(([x, v]) => [x, constrain(v, top(x), low(x))]) };
}

function setup() {
  createCanvas(512, 512, WEBGL);
  angleMode(DEGREES);
  brush.load();
  paint();
}
