"""The task's prompts, and the terms that score it."""

from pathlib import Path

from pydantic import Field

from limner.core import Attempt, Prompt, Reading, Split, Term, Toolbox
from limner.media.p5.task import SketchTask
from limner.terms.coverage import Coverage
from limner.terms.gate import logistic
from limner.terms.ink import Ink
from limner.terms.lettering import DRAWN, WRITTEN, Lettering
from limner.terms.noise import Noise
from limner.terms.pairwise import Pairwise
from limner.terms.phrases import Phrases, cosines, prepare
from limner.terms.subject import Subject
from limner.terms.taste import Taste

from .brushwork import Brushwork

SYSTEM = """\
You paint watercolours in p5.js 2 with the p5.brush library. Reply with one ```javascript block in this frame:

function setup() {
  createCanvas(600, 600, WEBGL);
  angleMode(DEGREES);
  background("#fbf6ec");
  brush.scaleBrushes(3);
  brush.noStroke();
  // paint here
}

The origin is the centre of the paper: x and y run from -300 to 300, and y grows downwards. Make the subject about 420 \
across, from ten to twenty large washes. Paint is see-through, so lay pale colours first and dark accents last.

The brush has only these calls:
- brush.fill("#rrggbb", opacity) loads the brush. An opacity of 220 is strong and 120 is faint
- brush.fillBleed(amount): 0.05 keeps an edge crisp and 0.3 lets it run
- brush.fillTexture(grain, edge), both from 0 to 1
- brush.beginShape(0.5), then brush.vertex(x, y) three or more times, then brush.endShape(true)
- brush.circle(x, y, radius)

Write no text or lettering, and load no images."""

_MANNERS = ("loose", "delicate", "vivid", "muted", "layered", "airy", "bold", "luminous")
_VIEWS = ("centred on the paper", "seen from close up", "with a soft shadow", "against a pale wash", "on bare paper")
_NO_SUBJECT = (
    "a watercolour painting",  # Without it, the medium alone would pass for any subject.
    "an abstract watercolour wash",
    "blots of paint",
    "a scribble",
    "a blank sheet of paper",
    "a pattern",
)


class Painterly(Term):
    """Taste until there is a probe: whether the embedder finds the picture nearer to fine work than to poor."""

    fine: Phrases = ("a beautiful, skilful watercolour painting",)
    poor: Phrases = ("flat vector clip art", "a crude child's scribble", "a stain on paper")

    async def start(self, tools: Toolbox) -> None:
        await prepare(tools, self.fine + self.poor)

    async def measure(self, attempt: Attempt) -> Reading:
        margin = float((await cosines(attempt, self.fine)).max() - (await cosines(attempt, self.poor)).max())
        return Reading(logistic(margin / 0.025), f"margin {margin:+.3f} by phrases, since no probe is set")


class Watercolour(SketchTask):
    libraries = "v2"
    any_way_up = True

    subject: str = Field(default="a hibiscus flower", pattern=r"^[^{}]*\w[^{}]*$")
    references: Path | None = None
    """Your best paintings of it, as pictures or sketches. Giving them brings in the judge."""
    probe: Path | None = None
    """A file from `limner fit`."""
    system: str = SYSTEM

    def terms(self) -> dict[str, Term]:
        painted = (f"a painting of {self.subject}", f"a watercolour painting of {self.subject}")
        spelled = (f'the words "{self.subject}"', f'a logo that reads "{self.subject}"')
        terms: dict[str, Term] = {
            "ink": Ink(),
            "coverage": Coverage(),
            "noise": Noise(),
            "subject": Subject(
                weight=0.2, phrases=painted[1:], distractors=_NO_SUBJECT, reject_below=-0.08, clear_at=0.04
            ),
            "lettering": Lettering(written=WRITTEN + spelled, drawn=DRAWN + painted),
            "taste": Taste(weight=0.3, probe=self.probe) if self.probe else Painterly(weight=0.3),
            "brushwork": Brushwork(),
        }
        if self.references:
            question = (
                f"Which is the better watercolour painting of {self.subject}, the first or the second? Weigh how "
                "clearly it shows that subject, its composition and its handling of washes. Ignore any writing."
            )
            terms["pairwise"] = Pairwise(weight=0.5, references=self.references, question=question, libraries="v2")
        return terms

    def prompts(self, split: Split) -> list[Prompt]:
        return [
            Prompt(f"Paint {self.subject} in {manner} watercolour, {view}.", {"task": "watercolour"}, self.system)
            for i, manner in enumerate(_MANNERS)
            for j, view in enumerate(_VIEWS)
            if (i == j) == (split == "eval")
        ]
