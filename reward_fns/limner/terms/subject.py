"""Does the picture show what was asked for?"""

from limner.core import Attempt, Label, Reading, Toolbox
from limner.terms.gate import Gate, logistic
from limner.terms.judged import filled
from limner.terms.phrases import Phrases, check_phrases, cosines, prepare

DISTRACTORS = (
    "an abstract pattern",
    "concentric circles",
    "a target with a crosshair",
    "geometric shapes",
    "scribbled lines",
    "stripes",
    "wavy lines",
    "a scanline pattern",
    "a smudge of paint",
    "a cloud of ink",
    "a blank page",
    "scraps of paper",
    "an empty ornamental frame",
    "written words",
)
"""What a policy draws when it draws no subject."""


class Subject(Gate):
    """The margin: the picture's cosine to its best phrase, less that to its best distractor.

    It is blind to anatomy, and to a subject that is spelled out instead of drawn, which `Lettering` catches.
    """

    phrases: Phrases
    distractors: Phrases = DISTRACTORS
    reject_below: float = -0.01
    clear_at: float = 0.035

    def check(self, label: Label) -> None:
        check_phrases(self.phrases + self.distractors, label)

    async def start(self, tools: Toolbox) -> None:
        await prepare(tools, self.phrases + self.distractors)

    async def measure(self, attempt: Attempt) -> Reading:
        wanted, unwanted = await cosines(attempt, self.phrases), await cosines(attempt, self.distractors)
        margin = float(wanted.max() - unwanted.max())
        phrase, rival = self.phrases[wanted.argmax()], self.distractors[unwanted.argmax()]
        note = f"'{phrase}' {'leads' if margin >= 0 else 'trails'} '{rival}' by {abs(margin):.3f}"
        value = logistic((margin - self.reject_below) / (self.clear_at - self.reject_below) * 2 - 1)
        return self.reading(margin, filled(note, attempt.sample.label), value)
