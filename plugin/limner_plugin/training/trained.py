"""What a training run says about sampling its model."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from limner import Config, InputError
from limner.config.trust import code_named, refuse_code
from limner.files.text import read_jsonl, read_yaml
from limner_plugin.data import Source
from limner_plugin.evaluation.sampling import Sampling
from limner_plugin.training import reward_config
from limner_plugin.training.inputs import LABELS
from limner_plugin.training.state import FILE, State


@dataclass(frozen=True)
class Trained:
    """A model, with the settings of the run that made it. A model from elsewhere has the defaults."""

    model: str
    config: Config
    sampling: Sampling = field(default_factory=Sampling)
    sources: list[Source] | None = None
    captions: set[str] | None = None
    """Those that it was trained on."""

    def sampled_with(self, **flags: Any) -> Sampling:
        return replace(self.sampling, **{name: value for name, value in flags.items() if value is not None})


def find_trained(model: str, config: str | None, is_served: bool, trust_code: bool = False) -> Trained:
    """`model` may be a run or a folder inside one. A served model's run is the one that holds `config`."""
    paths = [Path(each).resolve() for each in (model, config) if each and Path(each).exists()]
    run = next((folder for path in paths for folder in (path, *path.parents[:3]) if (folder / FILE).is_file()), None)
    state = State.load(run) if run else None
    if run is None or state is None:
        return Trained(model, Config.load(config))
    recipe = state.recipe or dict(state.settings)
    stages = {run / "stages" / stage["name"]: stage for stage in recipe.get("stages") or ()}
    trained = [folder for folder in stages if (folder / "model").exists()]
    folder = next((each for each in stages if paths[0].is_relative_to(each)), (trained or list(stages) or [run])[-1])
    settings = recipe | stages.get(folder, {})
    if paths[0] == run and not is_served:
        if not (folder / "model").exists():
            raise InputError(
                f"{run} has no trained model yet; name a folder under {folder / 'checkpoints'}, or resume it"
            )
        model = str(folder / "model")
    stored = folder / reward_config.FILE
    if stored.is_file() and not (config or trust_code):
        refuse_code(run, code_named(read_yaml(stored)))
    sampling = Sampling(
        settings.get("max_response_tokens", Sampling.max_tokens), settings.get("temperature", Sampling.temperature)
    )
    sources = [Source(source=each) if isinstance(each, str) else Source(**each) for each in settings.get("tasks") or ()]
    labels = [
        label for file in run.glob(f"**/data/{LABELS}") for _, label in read_jsonl(file) if label.get("split") != "eval"
    ]
    captions = {label["caption"] for label in labels if "caption" in label} if labels else None
    return Trained(
        model, Config.load(config or (stored if stored.is_file() else None)), sampling, sources or None, captions
    )
