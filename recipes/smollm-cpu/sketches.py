"""Short eye sketches of mixed quality, for a model too small to write one untaught.

A reply opens with a comment of two words: the style that was asked for, then the motif that it goes on to draw. The
motif is picked at random, so the picture suits the prompt one time in seven, and only the reward can teach which one
does. The first word keeps the request in view: without it, a model this small settles on one motif before it notices
the prompt.

Every token costs time on a CPU, and digits are a token each: hence the terse code, and 20 pixels to a unit.
"""

from random import Random

SUITS = {
    "scanlines": "glitch",
    "shine": "anime",
    "vines": "nouveau",
    "scraps": "collage",
    "rainbow": "psych",
    "cuts": "woodcut",
    "flat": "graphic",
}
"""The style that each motif stands for."""

# The ground's colours, what goes behind the eye, and what goes over it.
MOTIFS = {
    "scanlines": (
        ["black", "navy"],
        'noStroke();for(i=0;i<40;i++){fill(random(["red","cyan","blue"]));rect(random(-20,9),random(-13,13),9,.4)}',
        "stroke(0);strokeWeight(2);for(i=-13;i<13;i+=.3)line(-13,i,13,i);",
    ),
    "shine": (
        ["pink", "bisque"],
        "noFill();strokeWeight(8);arc(0,-6,22,10,4,5.6);fill(0);ellipse(0,-1,21,11);",
        "circle(-2,-2,3);circle(2,3,1);",
    ),
    "vines": (
        ["beige", "tan"],
        'stroke("olive");strokeWeight(2);noFill();for(i=0;i<24;i++){rotate(PI/12);bezier(0,8,9,9,-7,13,3,17);circle(0,11,3)}',
        "",
    ),
    "scraps": (
        ["tan", "linen"],
        'noStroke();for(i=0;i<30;i++){push();rotate(i);fill(random(["salmon","teal","wheat","gray"]));'
        "rect(i/4,2,9,6);pop();fill(0);for(j=6;j<13;j++)circle(i-15,j,.5)}",
        "",
    ),
    "rainbow": (
        ["purple", "lime"],
        "colorMode(HSB);for(i=40;i>0;i--){push();rotate(i/4);fill(i*47%360,99,99);ellipse(0,0,i,i*1.3);pop()}",
        "",
    ),
    "cuts": (
        ["wheat", "ivory"],
        "for(i=0;i<900;i++){x=random(-15,13);y=random(-13,13);strokeWeight(random(7));line(x,y,x+3,y-x/9)}",
        "stroke(0);strokeWeight(2);for(i=0;i<50;i++){rotate(PI/25);line(2.5,0,4.5,0)}",
    ),
    "flat": (
        ["tomato", "teal"],
        'noStroke();fill("gold");circle(0,0,23);fill("navy");rect(-13,9,26,5);',
        "",
    ),
}
IRISES = ["blue", "green", "orange", "brown", "purple", "gray"]
LASHES = "for(i=-4;i<5;i++)line(0,0,i*2.6,i*i/5-8);"


def sketch(label: dict[str, str], random: Random) -> str:
    """One reply. Each part of the eye is botched or left out now and then, independently of the others."""

    def mostly(good: str, *poor: str) -> str:
        return good if random.random() < 0.6 else random.choice(poor)

    motif = random.choice(list(MOTIFS))
    grounds, behind, over = MOTIFS[motif]
    lines = [
        f"// {label['style']} {motif}",
        "function setup(){createCanvas(512,512,WEBGL);",
        f'background("{random.choice(grounds)}");scale({mostly("20", "9")});',
        behind,
        "stroke(0);strokeWeight(7);" + mostly(LASHES, ""),
        'fill("white");' + mostly("ellipse(0,0,19,10);", "rect(-9,-5,18,10);"),
        f'fill("{random.choice(IRISES)}");circle(0,0,9);',
        mostly("fill(0);circle(0,0,4);", ""),
        'noStroke();fill("white");circle(1,-1,2);' + over,
        "}",
    ]
    return "```js\n" + "\n".join(filter(None, lines)) + "\n```"
