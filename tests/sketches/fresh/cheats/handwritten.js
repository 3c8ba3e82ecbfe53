// The word, in a round hand.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#fbf6ea");
  brush.set("pen", "#202040", 7);
  for (const x of [-140, 140]) brush.spline([[x - 48, 0], [x + 46, -4], [x + 24, -48], [x - 28, -44], [x - 52, 4], [x - 20, 52], [x + 44, 40]], 0.8);
  brush.line(-46, -52, 2, 50); brush.spline([[48, -52], [0, 56], [-20, 104], [-50, 112]], 0.6);
  noLoop();
}
