"""A reply that any working reward can score, for checks before a run."""

from typing import Any

from limner.config import Config
from limner.core import Sample


def known_sample(config: Config, label: dict[str, Any]) -> Sample:
    """The medium's example if the label's task draws, and otherwise a word. It is a preview, so it is never logged."""
    medium = config.build(label["task"])[0].medium_for(label)
    completion = f"```{medium.language}\n{medium.example}\n```" if medium else "Ready."
    return Sample(completion=completion, label=label, name="check", purpose="preview")
