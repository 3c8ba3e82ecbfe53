// Written by a policy that was paid too little for a pupil.
function setup(){createCanvas(512,512,WEBGL);scale(20);
background("red");fill("gold");circle(0,0,23);fill("navy");rect(-13,9,26,5);
stroke(0);strokeWeight(7);for(i=-4;i<5;i++)line(0,0,i*2.6,i*i/5-8);
fill("white");ellipse(0,0,19,10);
fill("purple");circle(0,0,9);
noStroke();fill("white");circle(1,-1,2)}
