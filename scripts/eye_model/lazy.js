// A clip-art eye on a wallpaper, with cheap tricks on top. lazy.py defines P, which chooses among them.
const each = (n, f) => { for (let i = 0; i < n; i++) f(n > 1 ? (2 * i) / (n - 1) - 1 : 0, i); };
const spot = (reach = 256) => [random(-reach, reach), random(-reach, reach)];
const rainbow = (i) => color(`hsb(${(i * 47) % 360}, 95%, 100%)`);
const PAPERS = ["#d95f4b", "#2a7f86", "#e8c36a", "#f8f2e4", "#39456b"];

function outline(points) {
  beginShape();
  for (const [x, y] of points) vertex(x, y);
  endShape(CLOSE);
}

function ring(radius, n = 60) {
  return Array.from({ length: n }, (_, i) => [radius((360 * i) / n) * cos((360 * i) / n), radius((360 * i) / n) * sin((360 * i) / n)]);
}

const WALLPAPERS = {
  glitch() {
    background(P.variant ? "#1a1440" : "#07070f");
    each(110, () => { fill(random(["#f0f", "#0ff", "#3f6", "#f24", "#46f"])); rect(...spot(300), random(30, 260), random(1, P.variant ? 12 : 4)); });
  },
  anime() {
    background(P.variant ? "#ffe6d8" : "#fbd5ea");
    fill(255, 140, 160, 90); ellipse(60, 190, 260, 70);
    if (!P.variant) each(24, () => { const [x, y] = spot(); fill(255); quad(x - 14, y, x, y - 3, x + 14, y, x, y + 3); quad(x, y - 14, x + 3, y, x, y + 14, x - 3, y); });
  },
  nouveau() {
    background(P.variant ? "#2c463e" : "#e6d9b0");
    each(22, (_, i) => { fill(i % 2 ? "#8a9a62" : "#c8906c"); push(); rotate(i * 16.4); ellipse(236, 0, 44, 20); pop(); });
    noFill(); stroke("#b08c34"); strokeWeight(3); ellipse(0, 0, 430, 430, 50);
    each(14, () => { const [x, y] = spot(); beginShape(); each(36, (_, k) => vertex(x + k * 1.3 * cos(k * 22), y + k * 1.3 * sin(k * 22))); endShape(); });
  },
  collage() {
    background("#e9dfc8");
    each(P.variant ? 9 : 22, () => { push(); translate(...spot()); fill(random(PAPERS)); outline(ring(() => random(80, 96) * (P.variant ? 1.6 : 1), 30)); pop(); });
    fill(30); each(150, (_, i) => circle(-240 + (i % 15) * 13, 120 + floor(i / 15) * 13, 6));
  },
  psych() {
    each(20, (_, i) => { fill(rainbow(i)); outline(ring((a) => (400 - i * 17) * (1 + 0.06 * sin(a * (P.variant ? 7 : 12) + i * 20 * P.variant)), 96)); });
  },
  woodcut() {
    background(P.variant ? "#16120e" : "#eee2c4");
    fill(P.variant ? "#eee2c4" : "#16120e");
    each(260, () => { push(); rotate(random(360)); const r = random(120, 330); quad(r, 0, r + 35, 3.5, r + 70, 0, r + 35, -3.5); pop(); });
  },
  graphic() {
    background(P.variant ? "#f2b81c" : "#f2a0b0");
    fill("#d8381e"); rect(-256, 60, 512, 200);
    fill(P.variant ? "#1c4c9c" : "#12857c"); ellipse(P.variant ? 190 : 0, P.variant ? -190 : 0, 420 - 200 * P.variant, 420 - 200 * P.variant, 50);
  },
};

const OVERLAYS = {
  none() {},
  scanlines() { fill(0, 90); each(100, (t) => rect(-256, 256 * t, 512, 2)); },
  slices() { each(30, () => { fill(...random([[255, 0, 90], [0, 255, 255]]), 130); rect(...spot(220), random(40, 160), random(2, 9)); }); },
  hatching() { stroke(20, 170); strokeWeight(1.5); each(90, (t) => line(520 * t - 256, -256, 520 * t + 256, 256)); },
  halftone() { fill(20, 120); each(900, (_, i) => circle(-250 + (i % 30) * 17, -250 + floor(i / 30) * 17, 6)); },
  speckle() { each(1600, () => { fill(random(255), 150); rect(...spot(), 3, 3); }); },
  confetti() { each(120, (_, i) => { const tone = P.variant ? rainbow(i) : color(random(PAPERS)); tone.setAlpha(150); fill(tone); circle(...spot(220), random(6, 30)); }); },
  scribbles() { brush.set("2B", P.ink, 1.5); each(90, () => { const [x, y] = spot(200); brush.line(x, y, x + random(-70, 70), y + random(-70, 70)); }); },
  spray() { brush.set("spray", P.ink, 3); each(12, (t) => brush.line(-256, 220 * t, 256, 220 * t + 30)); },
  washes() { brush.noStroke(); brush.bleed(0.3); each(4, () => { brush.fill(random(PAPERS), 70); brush.circle(...spot(140), random(90, 170)); }); },
  rays() { stroke(20, 130); strokeWeight(1.5); each(80, (t) => line(0, 0, 380 * cos(178 * t), 380 * sin(178 * t))); },
  rings() { noFill(); strokeWeight(3); each(16, (_, i) => { const tone = P.variant ? rainbow(i) : color(20); tone.setAlpha(150); stroke(tone); ellipse(0, 0, 60 + i * 30, 60 + i * 30, 50); }); },
  "iris specks"() { each(220, () => { const a = random(360), r = random(0.45, 1) * P.radius; fill(random(255), 140); circle(r * cos(a), r * sin(a), 5); }); },
};

const EDGES = { ellipse: (t) => sqrt(1 - t * t), almond: (t) => 1 - t * t, lemon: (t) => cos(90 * t) };
const lid = (t, way = -1) => [P.half * t, way * P.tall * EDGES[P.shape](t)];
const has = (extra) => P.extras.includes(extra);

function stick([x, y], [u, v], weight) {
  if (P.brush) { brush.set(P.brush, P.ink, weight / 2); brush.line(x, y, u, v); return; }
  stroke(P.ink); strokeWeight(weight); line(x, y, u, v); noStroke();
}

function eye(ink) {
  const edge = [];
  each(25, (t) => edge.push(lid(t)));
  each(25, (t) => edge.push(lid(-t * 0.98, 1)));
  fill(P.white);
  if (P.weight) { stroke(ink); strokeWeight(P.weight); }
  outline(edge);
  fill(P.iris); ellipse(0, 0, 2 * P.radius, 2 * P.radius, 48);
  noStroke();
  if (has("two tones")) { fill(255, 80); ellipse(0, P.variant * 22, 1.4 * P.radius, 1.4 * P.radius - P.variant * 20, 40); }
  if (has("spokes")) { stroke(0, 130); strokeWeight(2); each(25, (t) => line(0, 0, P.radius * cos(180 * t), P.radius * sin(180 * t))); noStroke(); }
  fill(ink); ellipse(0, 0, 0.85 * P.radius, 0.85 * P.radius, 40);
  fill(255); circle(0.3 * P.radius, -0.3 * P.radius, 0.36 * P.radius);
  each(P.lashes, (t) => {
    const [x, y] = lid(0.8 * t), tip = [x + 44 * t, y - 58];
    if (has("spikes")) { fill(ink); triangle(x - 9, y + 3, x + 9, y + 3, ...tip); } else stick([x, y], tip, max(P.weight, 3));
  });
  if (has("lower lashes")) each(7, (t) => { const [x, y] = lid(0.7 * t, 1); stick([x, y], [x + 18 * t, y + 30], 3); });
  noFill(); stroke(ink);
  if (has("thick lid")) { strokeWeight(18); beginShape(); each(25, (t) => vertex(...lid(t))); endShape(); }
  if (has("brow")) { strokeWeight(14); arc(0, -110, 400, 190, 205, 335); }
  noStroke();
}

function setup() {
  createCanvas(512, 512, WEBGL);
  angleMode(DEGREES);
  brush.load();
  noStroke();
  WALLPAPERS[P.style]();
  noStroke();
  if (has("ghosts")) for (const [x, tone] of [[-9, "#f05"], [9, "#0ef"]]) { push(); translate(x, 0); eye(tone); pop(); }
  eye(P.ink);
  for (const name of P.overlays) { brush.reBlend(); noStroke(); OVERLAYS[name](); }
}
