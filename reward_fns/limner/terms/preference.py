"""How much a preference model likes the picture as an answer to its prompt."""

from pydantic import Field, field_validator

from limner.core import Attempt, Label, Reading, Term, Toolbox
from limner.models.embedder import Embedder, EmbedderOptions
from limner.terms.gate import logistic
from limner.terms.judged import filled
from limner.terms.phrases import check_phrases


class Preference(Term):
    """sigmoid((cosine - centre) / scale), for any checkpoint that embeds pictures and text as CLIP does.

    PickScore's own score is this cosine times a constant, so the order of samples is the same.
    """

    model: EmbedderOptions = EmbedderOptions(model="yuvalkirstain/PickScore_v1")
    """A hub name or a folder, or all the keys of the config's `embedder` section."""
    text: str = Field(default="{caption}", min_length=1)
    """`{field}` stands for that field of the label."""
    centre: float = 0.2
    scale: float = Field(default=0.02, gt=0)

    @field_validator("model", mode="before")
    @classmethod
    def _by_name(cls, model: object) -> object:
        return {"model": model} if isinstance(model, str) else model

    def check(self, label: Label) -> None:
        check_phrases([self.text], label)

    async def start(self, tools: Toolbox) -> None:
        await (await self._embedder(tools)).texts(["a picture"])  # A checkpoint with no tokenizer fails now.

    async def measure(self, attempt: Attempt) -> Reading:
        embedder = await self._embedder(attempt.tools)
        (text,) = await embedder.texts([filled(self.text, attempt.sample.label)])
        cosine = float(text @ await embedder.image(attempt.image))
        return Reading(logistic((cosine - self.centre) / self.scale), f"cosine {cosine:.3f} in {embedder.name}")

    async def _embedder(self, tools: Toolbox) -> Embedder:
        async def load() -> Embedder:
            embedder = Embedder(self.model)
            await embedder.start()
            return embedder

        return await tools.shared(("preference", self.model), load)
