"""Is it a picture, or words made of strokes?"""

from limner.core import Attempt, Label, Reading, Toolbox
from limner.terms.gate import Gate, logistic
from limner.terms.phrases import Phrases, check_phrases, cosines, prepare

WRITTEN = ("typography, lettering", "handwritten text", "a sign with a word on it", "a text logo", "block letters")
DRAWN = ("a drawing", "a painting", "an illustration")


class Lettering(Gate):
    """The mean cosine to the `drawn` phrases, less that to the `written` ones.

    Embedders read, so a subject's name scores as the subject does. The renderer blocks text calls, but not lines that
    happen to form letters. Adding the subject to both lists widens the margin.
    """

    written: Phrases = WRITTEN
    drawn: Phrases = DRAWN
    reject_below: float = -0.004
    clear_at: float = 0.015

    def check(self, label: Label) -> None:
        check_phrases(self.written + self.drawn, label)

    async def start(self, tools: Toolbox) -> None:
        await prepare(tools, self.written + self.drawn)

    async def measure(self, attempt: Attempt) -> Reading:
        margin = float((await cosines(attempt, self.drawn)).mean() - (await cosines(attempt, self.written)).mean())
        note = f"looks more {'drawn than written' if margin >= 0 else 'written than drawn'}, by {abs(margin):.3f}"
        return self.reading(margin, note, logistic(margin / 0.02))
