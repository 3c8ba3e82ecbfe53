"""Short eye sketches, for a model too small to write one untaught.

Iris colour, pose and style are picked without regard to the prompt, so only the reward can teach which to pick.
Each has a comment of two words: what was asked for, then what was picked, as in `// amber blue`. All of a pick's code
follows its comment at once, since so small a model connects only what lies close. No reward reads comments.

Every token costs time on a CPU, and digits are a token each: hence the terse code, and 20 pixels to a unit.
"""

from collections.abc import Collection
from random import Random
from weakref import WeakKeyDictionary

COLOURS = {"blue": "blue", "green": "green", "amber": "orange", "brown": "sienna", "violet": "purple", "grey": "gray"}
# The iris is at (u, v), and h is the height of the upper lid.
POSES = {
    "ahead": "u=0;v=0;h=6;",
    "left": "u=-3;v=0;h=6;",
    "right": "u=3;v=0;h=6;",
    "up": "u=0;v=-2;h=6;",
    "sleepy": "u=0;v=1;h=2;",
}

_ON_LID = "y=h*(x*x/130-.8);"


def _lashes(step: str) -> str:
    return f"for(x=-9;x<10;{step}){{{_ON_LID}line(x,y,x*1.2,y-3)}}"


def _spikes(step: str) -> str:
    return f"fill(0);for(x=-9;x<9;{step}){{{_ON_LID}triangle(x,y,x+1,y,x*1.3,y-4)}}"


# By style: the background, then the lashes and whatever else carries the style into the eye.
STYLES = {
    "glitch": (
        'background("purple");',
        f'stroke("cyan");{_lashes("x++")}strokeWeight(1);for(i=-13;i<13;i+=.3)line(-20,i,random(20),i)',
    ),
    "anime": (
        'background("peachpuff");noStroke();fill("pink");ellipse(0,-1,26,15);',
        f"noStroke();fill(0,70);a(-h);{_spikes('x+=3')}",
    ),
    "nouveau": (
        'background("beige");stroke("olive");for(i=0;i<48;i++){rotate(PI/8);ellipse(0,16-i/7,4,7)}',
        f'strokeWeight(2);{_lashes("x+=.5")}stroke("goldenrod");for(i=2;i<7;i++){{a(6+i);a(-h-i)}}',
    ),
    "collage": (
        'for(i=0;i<60;i++){rotate(PI/10);fill(random(["salmon","teal","wheat"]));rect(15-i/4,0,9,7)}',
        f'stroke("linen");a(8);a(-h-2);noStroke();{_spikes("x+=1.5")}',
    ),
    "psych": (
        'noStroke();for(i=40;i>0;i-=2){fill(random(["lime","magenta","orange","blue"]));ellipse(0,0,i*1.3,i)}',
        _lashes("x++"),
    ),
    "woodcut": (
        'background(0);stroke("wheat");for(i=-13;i<13;i+=.3)line(i,-13,i,random(20));fill("wheat");ellipse(0,-1,24,17);',
        f"a(7);a(9);noStroke();{_spikes('x++')}",
    ),
    "graphic": (
        'background("gold");noStroke();fill("red");rect(-13,0,26,13);',
        f"strokeWeight(14);a(7);{_spikes('x+=3')}",
    ),
}
FIBRES = "for(i=0;i<99;i++){stroke(i*2);line(u,v,u+4*cos(i),v+4*sin(i))}"

_decks: WeakKeyDictionary[Random, dict[tuple[str, str], list[str]]] = WeakKeyDictionary()


def _deal(field: str, asked: str, choices: Collection[str], random: Random) -> str:
    """The next card of this request's shuffled deck. Independent draws leave some pairs too rare for GRPO to try."""
    deck = _decks.setdefault(random, {}).setdefault((field, asked), [])
    if not deck:
        deck += random.sample(list(choices), len(choices))
    return deck.pop()


def sketch(label: dict[str, str], random: Random) -> str:
    """One reply."""
    asked = {field: label.get(field, "any") for field in ("colour", "pose", "style")}
    colour = _deal("colour", asked["colour"], COLOURS, random)
    pose = _deal("pose", asked["pose"], POSES, random)
    style = _deal("style", asked["style"], STYLES, random)
    background, lashes = STYLES[style]
    lines = [
        f'// {asked["colour"]} {colour}\nc="{COLOURS[colour]}";',
        f"// {asked['pose']} {pose}\n{POSES[pose]}",
        "function setup(){createCanvas(512,512,WEBGL);scale(20);",
        f"// {asked['style']} {style}\n{background}s=_=>{{{lashes}}}",
        "a=y=>bezier(-10,0,-4,y,4,y,10,0);",
        "fill(255);a(7);a(-h);fill(c);circle(u,v,8);",
        FIBRES,
        "fill(0);circle(u,v,3);fill(255);circle(u+1,v-1,2);",
        "noFill();strokeWeight(5);stroke(0);for(i=0;i<2;i+=.2)a(-h-i);",
        "s()}",
    ]
    return "\n".join(lines)
