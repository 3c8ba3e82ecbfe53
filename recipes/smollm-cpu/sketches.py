"""Short eye sketches of mixed quality, for a model too small to write one untaught.

Each has a comment of two words: the style that was asked for, then a ground colour, which comes with its own motif. The
ground is picked at random, so the picture suits the prompt one time in seven, and only the reward can teach which one
does. The comment puts the request, the choice and the motif next to each other. A model this small does not connect
them from further apart, and settles on one motif instead.

Every token costs time on a CPU, and digits are a token each: hence the terse code, and 20 pixels to a unit.
"""

from random import Random

# By ground colour: the style that its motif stands for, and its code.
MOTIFS = {
    "black": (
        "glitch",
        'for(i=-13;i<13;i+=.3){stroke(random(["red","cyan","blue"]));rect(random(-20,9),i,random(20),.1)}',
    ),
    "pink": (
        "anime",
        "noFill();strokeWeight(8);arc(0,-6,22,10,4,5.6);fill(0);ellipse(0,-1,21,11);",
    ),
    "tan": (
        "nouveau",
        'stroke("olive");strokeWeight(2);noFill();'
        "for(i=0;i<24;i++){rotate(PI/12);bezier(0,8,9,9,-7,13,3,17);circle(0,11,3)}",
    ),
    "linen": (
        "collage",
        'noStroke();for(i=0;i<30;i++){push();rotate(i);fill(random(["salmon","teal","wheat","gray"]));'
        "rect(i/4,2,9,6);pop();fill(0);for(j=6;j<13;j++)circle(i-15,j,.5)}",
    ),
    "purple": (
        "psych",
        "colorMode(HSB);for(i=40;i>0;i--){push();rotate(i/4);fill(i*47%360,99,99);ellipse(0,0,i,i*1.3);pop()}",
    ),
    "wheat": (
        "woodcut",
        "n=900;while(n--){x=random(-15,13);y=random(-13,13);strokeWeight(random(7));line(x,y,x+3,y-x/9)}",
    ),
    "red": ("graphic", 'fill("gold");circle(0,0,23);fill("navy");rect(-13,9,26,5);'),
}
IRISES = ["blue", "green", "orange", "brown", "purple", "gray"]
LASHES = "for(i=-4;i<5;i++)line(0,0,i*2.6,i*i/5-8);"


def sketch(label: dict[str, str], random: Random) -> str:
    """One reply. Each part of the eye is botched or left out now and then, independently of the others."""

    def mostly(good: str, poor: str) -> str:
        return good if random.random() < 0.55 else poor

    ground = random.choice(list(MOTIFS))
    _, behind = MOTIFS[ground]
    lines = [
        f"function setup(){{createCanvas(512,512,WEBGL);scale({mostly('20', '9')});",
        f"// {label['style']} {ground}",
        f'background("{ground}");{behind}',
        "stroke(0);strokeWeight(7);" + mostly(LASHES, ""),
        'fill("white");' + mostly("ellipse(0,0,19,10);", "rect(-9,-5,18,10);"),
        f'fill("{random.choice(IRISES)}");circle(0,0,9);',
        mostly("fill(0);circle(0,0,4);", ""),
        'noStroke();fill("white");circle(1,-1,2)}',
    ]
    return "\n".join(filter(None, lines))
