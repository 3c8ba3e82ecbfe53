// Spray and nothing else.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#f4ecdc");
  for (const tone of ["#203060", "#a02030"]) {
    brush.set("spray", tone, 5);
    for (let i = 0; i < 14; i++) brush.line(random(-250, 250), random(-250, 250), random(-250, 250), random(-250, 250));
  }
  noLoop();
}
