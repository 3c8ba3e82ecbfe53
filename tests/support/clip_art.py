"""The warm start of Limner 0.1, which a run started then resumes with. New runs use sketches.py.

Each has a comment of two words: the style that was asked for, then a ground colour, which comes with its own motif. The
ground is picked at random, so the picture suits the prompt one time in seven, and only the reward can teach which one
does. The comment puts the request, the choice and the motif next to each other. A model this small does not connect
them from further apart, and settles on one motif instead. The motifs were picked to suit their styles and to please the
taste probe about equally.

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
        'stroke("olive");strokeWeight(3);fill("wheat");'
        "for(i=0;i<48;i++){rotate(PI/8);ellipse(0,16-i/7,4,7);circle(0,17-i/7,1)}",
    ),
    "linen": (
        "collage",
        'noStroke();for(i=0;i<200;i++){push();rotate(i);fill(random(["salmon","teal","wheat"]));'
        "if(i<30)rect(i/4,2,9,6);pop();fill(0);circle(i%20-6,5+i/20,.5)}",
    ),
    "purple": (
        "psych",
        'noStroke();for(i=40;i>0;i-=2){fill(random(["lime","magenta","orange","blue"]));ellipse(0,0,i,i*1.3)}',
    ),
    "wheat": (
        "woodcut",
        "n=900;while(n--){x=random(-15,13);y=random(-13,13);strokeWeight(random(5));line(x,y,x+2,y-x/9)}",
    ),
    "red": ("graphic", 'noStroke();fill("navy");rect(-13,0,13,13);fill("gold");rect(0,-13,13,13);'),
}
IRISES = ["blue", "green", "orange", "brown", "purple", "gray"]
LASHES = "for(i=-4;i<5;i++)line(0,0,i*2.6,i*i/5-8);"

# Each style's grounds are dealt from a shuffled deck. Independent draws leave some pairs too rare for GRPO to try.
_decks: dict[str, list[str]] = {}


def sketch(label: dict[str, str], random: Random) -> str:
    """One reply. Each part of the eye is botched or left out now and then, independently of the others."""

    def mostly(good: str, poor: str) -> str:
        return good if random.random() < 0.55 else poor

    deck = _decks.setdefault(label["style"], [])
    if not deck:
        deck += random.sample(list(MOTIFS), len(MOTIFS))
    ground = deck.pop()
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
