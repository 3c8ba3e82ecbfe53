"""Does the picture show the caption's subject?"""

import numpy as np

from limner.core import Attempt, Label, Reading, Toolbox
from limner.terms.gate import Gate, logistic, smoothstep
from limner.terms.phrases import Phrases

from ..captions import caption_of

_RIVALS = """
a cat, a dog, a fox, a bear, a rabbit, a mouse, a horse, a pig, a bird, a duck, a fish, a frog, a dinosaur, an insect,
a person, a face, a robot, a tree, a flower, an apple, a cake, a cup, a bottle, a house, a tower, a car, a truck,
a boat, a rocket, a chair, a lamp, a hat, a key, a clock, a mountain, the sun
"""
RIVALS = tuple(" ".join(_RIVALS.split()).split(", "))
SHAPES = ("a circle", "a ball", "a square", "a triangle", "a blob", "geometric shapes", "scribbled lines")


class CaptionSubject(Gate):
    """Compares the picture's cosine to the caption's subject with its cosines to other subjects and to bare shapes.

    The lead over the average rival caps the reward, so that attributes and effort pay little without the subject.
    The lead over the best rival tells near neighbours apart, such as a fox and a cat. It never caps, since that rival
    may be another word for the subject.
    """

    rivals: Phrases = RIVALS
    shapes: Phrases = SHAPES
    """A picture that is far nearer to one of these than to the subject is capped at 0.1."""
    template: str = "a drawing of {}"
    reject_below: float = -0.1
    clear_at: float = 0.085
    cap_from: float = 0.0
    """The lead up to which the cap stays at 0.1."""

    def check(self, label: Label) -> None:
        caption_of(label)

    async def start(self, tools: Toolbox) -> None:
        await tools.embedder.start()
        await tools.embedder.texts(self._worded(self.rivals + self.shapes))

    async def measure(self, attempt: Attempt) -> Reading:
        caption = caption_of(attempt.sample.label)
        others = self.rivals + self.shapes
        vectors = await attempt.tools.embedder.texts(self._worded((caption.subject, *others)))
        cosines = vectors @ await attempt.embedding()
        lead = float(cosines[0] - cosines[1:].mean())
        named = [caption.mentions(other.split()[-1]) for other in others]
        margins = np.where(named, 1, cosines[0] - cosines[1:])
        margin, over_shapes = float(margins.min()), float(margins[len(self.rivals) :].min())
        clear = smoothstep(lead, self.cap_from, self.clear_at) * smoothstep(over_shapes, -0.05, 0.01)
        value = (logistic((lead - 0.06) / 0.03) + logistic((margin - 0.01) / 0.015)) / 2
        note = (
            f"'{caption.subject}' {_standing(margin)} its nearest rival, '{others[margins.argmin()]}', by "
            f"{abs(margin):.3f}, and {_standing(lead)} the average rival by {abs(lead):.3f}"
        )
        return Reading(value, note, lead < self.reject_below, 0.1 + 0.9 * clear if clear < 1 else None)

    def _worded(self, subjects: tuple[str, ...]) -> list[str]:
        return [self.template.replace("{}", subject) for subject in subjects]


def _standing(margin: float) -> str:
    return "leads" if margin >= 0 else "trails"
