// A watery green eye, in washes and ink.
const GROUND = "#fff0f2";

function paint() {
  const e = almond(175, 130, 110, { y: 20, power: 0.6, tilt: -12 });
  wash("#f8a8c0", 90, oval(0, -40, 235, 150), 0.3); times(9, () => flat("#ffd860", star(random(-240, 240), random([-215, 215]), 20, 5, 4)));
  part("white"); flat("#ffffff", e.shape());
  part("iris"); flat("#0c4a38", e.clip(oval(0, 14, 98, 116))); flat("#2cb078", e.clip(oval(0, 30, 86, 92))); flat("#d0ff98", oval(0, 80, 58, 36)); wash("#063828", 150, oval(0, -40, 78, 48));
  part("pupil"); flat("#04201a", oval(0, 6, 40, 52));
  part("shine"); flat("#ffffff", oval(38, -42, 32)); flat("#ffffff", oval(-48, 52, 15)); flat("#ffffffb0", oval(-10, 96, 26, 8));
  part("lid"); flat("#38182a", e.band(22));
  part("lashes"); times(9, (t) => flat("#38182a", blade(e.top(0.06 + 0.88 * t, 12), -160 + 140 * t, 52, 9, 40 * (0.5 - t)))); pen("pen", "#58283a", 3, e.lower().slice(4, 17)); times(5, (t) => pen("pen", "#58283a", 2.5, hair(e.bottom(0.3 + 0.4 * t), 110 - 40 * t, 24)));
}
