// A soft eye with no lid or lashes.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#eed6c2");
  brush.noStroke(); brush.bleed(0.3); brush.fill("#c08c78", 80); brush.circle(0, 0, 200);
  const opening = [];
  for (let a = 0; a < 360; a += 20) opening.push([185 * cos(a), 78 * sin(a)]);
  brush.bleed(0.04); brush.fill("#ffffff", 250); brush.polygon(opening);
  brush.fill("#4878a8", 220); brush.circle(0, 0, 70); brush.reBlend();
  noStroke(); fill(16); circle(0, 0, 56); fill(255); circle(18, -18, 16);
  noLoop();
}
