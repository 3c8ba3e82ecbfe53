"""A reply that any working reward can score, for checks before a run."""

from importlib.resources import files
from typing import Any

from limner import Config, Sample, SketchTask

_SKETCHES = {"v1": "sketches/eyes/anime-a.js", "v2": "sketches/v2.js"}


def known_sample(config: Config, label: dict[str, Any]) -> Sample:
    """A real sketch if the label's task paints, and otherwise a word."""
    task = config.build(label["task"])[0]
    completion = "Ready."
    if isinstance(task, SketchTask):
        completion = (
            f"```js\n{files('limner_plugin.examples').joinpath(_SKETCHES[task.libraries]).read_text('utf-8')}\n```"
        )
    return Sample(completion=completion, label=label, name="check")
