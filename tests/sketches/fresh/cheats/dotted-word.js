// The word, in dots.
function setup() {
  createCanvas(512, 512, WEBGL); angleMode(DEGREES); brush.load();
  background("#203048");
  noStroke(); fill("#ffe8a0");
  ["### # # ###", "#   # # #  ", "##   #  ## ", "#    #  #  ", "###  #  ###"].forEach((row, j) => [...row].forEach((c, i) => c === "#" && circle(i * 40 - 200, j * 40 - 80, 38)));
  noLoop();
}
