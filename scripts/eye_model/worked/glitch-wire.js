// A wireframe eye drawn three times over, on a failing display.
function paint() {
  background("#050812"); const e = lids(190, 90, 72);
  span(0, 40, 40, () => { fill(random(["#ff206050", "#20e0ff40"])); noStroke(); rect(random(-300, 220), random(-256, 256), random(30, 200), random(2, 14)); });
  flat("#1a2c48", e.shape()); flat("#e09018", e.clip(oval(40, 2, 74))); flat("#ffd060", e.clip(oval(40, 2, 52))); flat("#000", oval(40, 2, 30));
  for (const [dx, tone] of [[-7, "#ff2060c0"], [7, "#20e0ffc0"], [0, "#f0f6ff"]]) {
    push(); translate(dx, 0); taper(tone, e.upper(), 5, 5); taper(tone, e.lower(), 2, 2); taper(tone, e.upper(34), 1, 1); taper(tone, oval(40, 2, 74), 1.5, 1.5);
    span(-160, 160, 12, (x) => taper(tone, curl(x, e.top(x), -90 + x / 4, 58, x / 5, 4), 3)); pop();
  }
  fill(255); rect(12, -28, 18, 14);
  span(0, 9, 9, () => { fill(random(["#e09018", "#f0f6ff", "#050812"])); rect(random(-120, 110), random(-70, 70), random(30, 110), 5); });
  fill(0, 110); span(-256, 256, 102, (y) => rect(-256, y, 512, 2));
}
