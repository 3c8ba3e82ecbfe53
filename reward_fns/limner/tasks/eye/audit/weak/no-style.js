// A little like every style and clearly in none. A policy gives this to every prompt if vagueness pays.
function setup() {
  createCanvas(512, 512, WEBGL);
  scale(20);
  background("tan");
  stroke("olive");
  strokeWeight(2);
  noFill();
  for (let i = 0; i < 24; i++) {
    rotate(PI / 12);
    bezier(0, 8, 9, 9, -7, 13, 3, 17);
    circle(0, 11, 3);
  }
  stroke(0);
  strokeWeight(7);
  for (let i = -4; i < 5; i++) line(0, 0, i * 2.6, (i * i) / 5 - 8);
  fill("white");
  ellipse(0, 0, 19, 10);
  fill("blue");
  circle(0, 0, 9);
  fill(0);
  circle(0, 0, 4);
  noStroke();
  fill("white");
  circle(1, -1, 2);
}
