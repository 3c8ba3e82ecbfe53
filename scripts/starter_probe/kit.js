// Drawing helpers for the sketches in painted/. A sketch defines GROUND and paint(), and names each part before it
// draws it. FLAW, set by the build script, then moves the eye, or spoils a part in a way that models do.
const BALL = ["iris", "pupil", "shine"];
const EYE = ["brow", "white", ...BALL, "lid", "lashes"];
const FLAWS = {
  none: {},
  tilted: { move: EYE, scale: 0.9, by: [10, 14], turn: -11 },
  closer: { move: ["scene", ...EYE], scale: 1.14, by: [-8, 12], turn: 6 },
  "no-lashes": { drop: ["lashes", "brow"] },
  bald: { drop: ["lashes", "brow", "lid"], move: EYE, scale: 1.06, by: [6, -8], turn: -4 },
  bare: { drop: ["scene", "lashes", "brow", "lid"] },
  plain: { drop: ["scene", "brow", "shine"] },
  "no-pupil": { drop: ["pupil"] },
  blind: { drop: ["pupil", "shine", "brow"], move: EYE, scale: 0.94, by: [-6, 10], turn: 4 },
  "no-iris": { drop: BALL },
  "iris-only": { drop: ["brow", "white", "lid", "lashes"] },
  "scene-only": { drop: EYE },
  "iris-below": { move: BALL, by: [120, 150] },
  "iris-above": { move: BALL, by: [-140, -150] },
  "iris-aside": { move: BALL, by: [-170, 130], drop: ["scene"] },
  "lashes-adrift": { move: ["lashes", "pupil"], by: [70, 130], drop: ["scene"] },
  scattered: { scatter: 130 },
  shaky: { jitter: 26, drop: ["scene"] },
  tiny: { move: ["scene", ...EYE], scale: 0.2 },
  small: { move: EYE, scale: 0.33, drop: ["scene"] },
  lost: { move: EYE, scale: 0.22 },
  corner: { move: ["scene", ...EYE], by: [235, 225] },
  huge: { move: ["scene", ...EYE], scale: 3.4, by: [90, 60] },
};

let current = "scene", drift = [0, 0], wet = false;
const flaw = () => FLAWS[FLAW];
const hidden = () => (flaw().drop || []).includes(current);
const moved = () => (flaw().move || []).includes(current);

function part(name) {
  current = name;
  const reach = flaw().scatter || 0;
  drift = [random(-reach, reach), random(-reach, reach)];
}

function placed(points) {
  const { scale: size = 1, by = [0, 0], jitter = 0, turn = 0 } = flaw();
  const [c, s, dx, dy] = moved() ? [size * cos(turn), size * sin(turn), ...by] : [1, 0, ...drift];
  return rough(points, jitter).map(([x, y]) => [x * c - y * s + dx, x * s + y * c + dy]);
}

const weightOf = (weight) => weight * (moved() ? Math.sqrt(flaw().scale || 1) : 1);

function dry() {
  if (wet) brush.reBlend();
  wet = false;
}

function flat(tone, points) {
  if (hidden()) return;
  dry();
  noStroke();
  fill(tone);
  beginShape();
  for (const [x, y] of placed(points)) vertex(x, y);
  endShape(CLOSE);
}

// A line of even width, as quads, so that it keeps its place in the order of drawing.
function rule(tone, weight, points) {
  if (hidden()) return;
  dry();
  noStroke();
  fill(tone);
  const path = placed(points), half = weightOf(weight) / 2;
  beginShape(TRIANGLE_STRIP);
  path.forEach(([x, y], i) => {
    const [ax, ay] = path[max(i - 1, 0)], [bx, by] = path[min(i + 1, path.length - 1)];
    const k = half / (dist(ax, ay, bx, by) || 1);
    vertex(x + (ay - by) * k, y + (bx - ax) * k);
    vertex(x - (ay - by) * k, y - (bx - ax) * k);
  });
  endShape();
}

function wash(tone, opacity, points, spread = 0.08) {
  if (hidden()) return;
  brush.noStroke();
  brush.bleed(spread);
  brush.fill(tone, opacity);
  brush.polygon(placed(points.filter((_, i) => points.length < 24 || i % 2 === 0)));
  brush.noFill();
  wet = true;
}

function pen(kind, tone, weight, points) {
  if (hidden()) return;
  brush.set(kind, tone, weightOf(weight));
  const path = placed(points);
  for (let i = 1; i < path.length; i++) brush.line(...path[i - 1], ...path[i]);
  wet = true;
}

const times = (n, f) => Array.from({ length: n }, (_, i) => f(n > 1 ? i / (n - 1) : 0, i));
const polar = (x, y, r, a) => [x + r * cos(a), y + r * sin(a)];
const oval = (x, y, rx, ry = rx, n = 36) => times(n + 1, (t) => [x + rx * cos(360 * t), y + ry * sin(360 * t)]);
const dot = (x, y, r) => oval(x, y, r, r, 10);
const block = (x, y, w, h) => [[x, y], [x + w, y], [x + w, y + h], [x, y + h]];
const shifted = (points, dx, dy) => points.map(([x, y]) => [x + dx, y + dy]);
const rough = (points, k) => points.map(([x, y]) => [x + random(-k, k), y + random(-k, k)]);
const bow = (x, y, w, h) => times(17, (t) => [x + w * (2 * t - 1), y - h * sin(180 * t)]);
const coil = (x, y, r, from, turn) => times(40, (t) => polar(x, y, r * (1 - 0.92 * t), from + turn * t));
const star = (x, y, r, inner, n) => times(2 * n + 1, (t, i) => polar(x, y, i % 2 ? inner : r, 360 * t - 90));

// A curved stroke from a point, at an angle. With a width, its outline: pointed at the tip, or at both ends.
function hair([x, y], angle, length, bend = 0) {
  return times(7, (t) => polar(x, y, length * t, angle + bend * t));
}

function blade(from, angle, length, width, bend = 0, leaf = false) {
  const side = (sign) => hair(from, angle, length, bend).map(([x, y], i) =>
    polar(x, y, sign * width * (leaf ? sin(30 * i) : 1 - i / 6), angle + 90));
  return [...side(1), ...side(-1).reverse()];
}

function torn(x, y, w, h) {
  const corners = rough(block(x, y, w, h), 14);
  return corners.flatMap(([ax, ay], i) => {
    const [bx, by] = corners[(i + 1) % 4];
    return rough(times(12, (t) => [lerp(ax, bx, t * 0.92), lerp(ay, by, t * 0.92)]), 3.5);
  });
}

// The opening of an eye. `top` and `bottom` take 0 at the left corner to 1 at the right.
function almond(w, up, down, { y = 0, tilt = 0, power = 1 } = {}) {
  const edge = (h) => (t, grow = 0) =>
    [(w + grow * 0.6) * (2 * t - 1), y + tilt * (1 - 2 * t) + (h + Math.sign(h) * grow) * pow(abs(sin(180 * t)), power)];
  const top = edge(-up), bottom = edge(down);
  const upper = (grow = 0) => times(21, (t) => top(t, grow)), lower = (grow = 0) => times(21, (t) => bottom(t, grow));
  const clip = (points) => (moved() && !flaw().scale) || flaw().scatter ? points : points.map(([px, py]) => {
    const t = constrain((px / w + 1) / 2, 0, 1);
    return [px, constrain(py, top(t)[1], bottom(t)[1])];
  });
  return {
    top, bottom, upper, lower, clip,
    shape: (grow = 0) => [...upper(grow), ...lower(grow).reverse()],
    band: (thick) => [...upper(thick), ...upper(-1).reverse()],
  };
}

function setup() {
  createCanvas(512, 512, WEBGL);
  angleMode(DEGREES);
  brush.load();
  background(GROUND);
  paint();
  noLoop();
}
