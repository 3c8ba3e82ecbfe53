// Pastel clouds.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#fbf3ea");
  brush.noStroke(); brush.bleed(0.5);
  for (const tone of ["#f090b0", "#80b8e8", "#f0d070"]) { brush.fill(tone, 110); brush.circle(random(-130, 130), random(-130, 130), 150); }
  noLoop();
}
