"""The reward that most projects start from, kept as a baseline to compare with."""

from limner.core import Attempt, Label, Reading, Term, Toolbox

from ..claims import caption_of


class Cosine(Term):
    """The cosine between the embeddings of the whole picture and the whole caption. A good match is about 0.15."""

    def check(self, label: Label) -> None:
        caption_of(label)

    async def start(self, tools: Toolbox) -> None:
        await tools.embedder.start()

    async def measure(self, attempt: Attempt) -> Reading:
        (caption,) = await attempt.tools.embedder.texts([attempt.sample.label["caption"].lower()])
        cosine = float(caption @ await attempt.tools.embedding(attempt.require_picture()))
        return Reading(min(1.0, max(0.0, cosine)), f"a cosine of {cosine:.3f} with the caption")
