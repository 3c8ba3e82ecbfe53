"""A scripted policy for episodes, and what every host's adapter must make of it."""

import io
from random import Random

from PIL import Image

from limner import Picture, Reading, Rejected, Task, Term, read_run


class Brightness(Term):
    async def measure(self, attempt):
        if (level := attempt.image.getpixel((0, 0))[0]) == 13:
            raise ConnectionError("the judge is down")
        return Reading(level / 256)


class Grey(Task):
    """The reply is a grey level, and earns its share of 256. Level 13 is an outage. No browser is needed."""

    def terms(self):
        return {"brightness": Brightness(weight=1)}

    async def picture(self, sample, tools):
        if not sample.completion.isdecimal():
            raise Rejected(f"{sample.completion} is no number", cause="cannot run")
        return Picture(Image.new("RGB", (16, 16), (int(sample.completion),) * 3))


class Noise(Grey):
    """The largest picture, and one that does not compress."""

    async def picture(self, sample, tools):
        return Picture(Image.frombytes("RGB", (2048, 2048), Random(sample.completion).randbytes(3 * 2048**2)))


GREY = {
    "task": "grey",
    "tasks": {"grey": {"use": f"{__file__}:Grey"}},
    "failures": {"retries": 0},
    "episode": {"turns": 2, "picture_size": 64},
}
PLAYS = {"64": "192", "oops": "128", "200": "broken", "13": "255"}
"""The first reply of each episode of a group, and its second."""
PAID = {"64": 0.75, "oops": 0.5, "200": 0.0, "13": None}


class Script:
    """Plays `PLAYS`. It reads its first reply back from the ids, and checks that they fit the pictures."""

    def __init__(self, processor, prompt_pictures):
        self._tokenizer, self._start = processor.tokenizer, processor.vision_start_token_id
        self._openings, self._prompt_pictures = iter(PLAYS), prompt_pictures

    def __call__(self, ids, pictures):
        pictures = [Image.open(io.BytesIO(each)) if isinstance(each, bytes) else each for each in pictures or ()]
        assert ids.count(self._start) == len(pictures)
        _, *replies = self._tokenizer.decode(ids).split("</think>\n\n")
        if first := replies[0].partition("<|im_end|>")[0]:
            shown = [each.getpixel((0, 0))[0] for each in pictures[self._prompt_pictures :]]
            assert shown == ([int(first)] if first.isdecimal() else [])
        return [*self._tokenizer.encode(PLAYS[first] if first else next(self._openings)), self._tokenizer.eos_token_id]


def assert_logged(folder):
    records = read_run(folder)
    assert {record.sample.earlier[0].completion: record.sample.completion for record in records} == PLAYS
    assert {record.sample.earlier[0].completion: record.score.reward for record in records} == PAID
    assert len(records) == len(PLAYS) and len({record.sample.group for record in records}) == 1


def first_reply(tokenizer, trained):
    """Asserts that the trained tokens are an episode's two replies and nothing else, and says which episode it is."""
    first, second, rest = tokenizer.decode(trained).split("<|im_end|>")
    assert (second, rest) == (PLAYS[first], "")
    return first


def assert_only_the_second_turn_looks(first, seen, withheld):
    """Given the trained tokens' log-probabilities with the shown picture, and with other pixels in its place."""
    moved = (seen - withheld).abs().detach()
    turn = len(first) + 1  # The tokenizer spells in bytes.
    assert moved[:turn].max() < 1e-5
    assert (moved[turn:].max() > 1e-4) == first.isdecimal()


def without_last_picture(pixels, first):
    """Qwen's pixel inputs, with the picture that the first reply drew inverted."""
    if not first.isdecimal():
        return pixels
    values = pixels["pixel_values"].clone()
    values[-int(pixels["image_grid_thw"][-1].prod()) :] *= -1
    return pixels | {"pixel_values": values}
