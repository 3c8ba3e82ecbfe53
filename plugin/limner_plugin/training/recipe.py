"""The recipe format: finding a recipe, laying settings over it, and checking it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, Self

import yaml
from pydantic import Field, ValidationError, field_validator, model_validator

from limner.config.layers import anchored, merged
from limner.core import Options
from limner.core.errors import InputError, describe
from limner.files.text import read_yaml
from limner_plugin.data import Source
from limner_plugin.data.export import HOSTS, HostName
from limner_plugin.training.curriculum import Rules

RECIPES = Path(__file__).with_name("recipes")

Setting = tuple[str, Any]
"""A dotted key and its value."""


class HostOptions(Options):
    hardware: str = ""
    nodes: int = Field(default=1, ge=1)
    gpus: int = Field(default=8, ge=1)
    """In each node."""
    args: dict[str, Any] = {}
    """The host's own flags. They win over those that Limner derives."""
    image_args: dict[str, Any] = {}
    """More flags, used if any prompt holds an image."""
    env: dict[str, str | int] = {}

    @field_validator("args", "image_args")
    @classmethod
    def _undashed(cls, flags: dict[str, Any]) -> dict[str, Any]:
        return {name.lstrip("-"): value for name, value in flags.items()}


class WarmStart(Options):
    """Supervised training before GRPO, for a model that cannot earn any reward untaught."""

    write: str
    """`file.py:function` or `module:function`. It takes a row's label and a `random.Random`, and returns a reply."""
    steps: int = Field(default=100, ge=1)
    batch_size: int = Field(default=4, ge=1)
    learning_rate: float = Field(default=3e-4, gt=0)


class TrlOptions(HostOptions):
    nodes: Literal[1] = 1
    gpus: int = Field(default=0, ge=0, le=1)
    """0 takes a GPU if there is one."""
    processor: dict[str, Any] = {}
    """Keywords for `AutoProcessor.from_pretrained`."""
    train_layers: int | None = Field(default=None, ge=1)
    """Train only this many layers at the top of the language model, which shortens the backward pass."""
    warm_start: WarmStart | None = None


class ServerOptions(Options):
    host: str | None = None
    """The default is loopback on one node, and this machine's address on several."""
    port: int = Field(default=0, ge=0, le=65535)
    ray: str | None = None
    start_seconds: float = Field(default=900, gt=0)


class Settings(Options):
    """What each stage may set for itself."""

    tasks: list[Source] = Field(default=[Source(source="eye")], min_length=1)
    held_out: list[Source] = []
    """Rows for probes. The default is the tasks' own held-out rows."""
    config: str | None = None
    reward: dict[str, Any] = {}
    """Changes to the reward config."""
    steps: int = Field(default=300, ge=1)
    prompts: int = Field(default=8, ge=1)
    samples: int = Field(default=8, ge=2)
    max_prompt_tokens: int = Field(default=3072, ge=1)
    max_response_tokens: int = Field(default=3072, ge=1)
    max_image_side: int | None = Field(default=None, ge=1)
    temperature: float = Field(default=1.0, gt=0)
    learning_rate: float = Field(default=1e-6, gt=0)
    save_every: int = Field(default=10, ge=1)
    seed: int = 0
    rules: Rules = Rules()

    @field_validator("tasks", "held_out", mode="before")
    @classmethod
    def _sources(cls, value: object) -> object:
        items = value if isinstance(value, list) else [value]
        return [{"source": item} if isinstance(item, str) else item for item in items]


class Stage(Settings):
    name: str = Field(pattern=r"^\w[\w-]*$")


class Recipe(Settings):
    version: Literal[1] = 1
    description: str = ""
    model: str
    stages: list[Stage] | None = Field(default=None, min_length=1)
    server: ServerOptions = ServerOptions()
    openrlhf: HostOptions | None = HostOptions()
    slime: HostOptions | None = None
    """slime needs the model's shape in `args`, so there is no default."""
    trl: TrlOptions | None = TrlOptions()

    @model_validator(mode="after")
    def _distinct_stages(self) -> Self:
        names = [stage.name for stage in self.stages or ()]
        if len(set(names)) < len(names):
            raise ValueError("two stages have the same name")
        if "rules" in self.model_fields_set and not names:
            raise ValueError("rules apply to stages, and there are none; one stage is enough")
        return self

    def on(self, host: HostName) -> HostOptions:
        options: HostOptions | None = getattr(self, host)
        if options is None:
            others = ", ".join(name for name in HOSTS if getattr(self, name))
            raise InputError(f"this recipe has no `{host}` section; it runs on {others}")
        return options


def recipe_names() -> list[str]:
    return sorted(path.parent.name for path in RECIPES.glob("*/recipe.yaml"))


def find_recipe(source: str) -> Path:
    """The file of a recipe, given its name, its folder or the file itself."""
    path = RECIPES / source.lower() if source.lower() in recipe_names() else Path(source).expanduser()
    path = path / "recipe.yaml" if path.is_dir() else path
    if not path.is_file():
        raise InputError(f"{source}: no such recipe or file; the recipes are {', '.join(recipe_names())}")
    return path.resolve()


def load_recipe(source: str, settings: Sequence[Setting] = ()) -> Recipe:
    data = _read(find_recipe(source), ())
    for key, value in settings:
        _set(data, key, value)
    try:
        shared = {key: value for key, value in data.items() if key in Settings.model_fields}
        Settings.model_validate(shared)  # So that a fault here is not reported once for every stage.
        if isinstance(data.get("stages"), list):
            data["stages"] = [merged(shared, stage) if isinstance(stage, dict) else stage for stage in data["stages"]]
        return Recipe.model_validate(data)
    except ValidationError as error:
        raise InputError(f"{source}: {describe(error)}") from None


def _read(path: Path, seen: tuple[Path, ...]) -> dict[str, Any]:
    if path in seen:
        raise InputError(f"{path}: the recipe extends itself")
    data: dict[str, Any] = anchored(read_yaml(path), path.parent)
    base = data.pop("extends", None)
    return merged(_read(find_recipe(str(base)), (*seen, path)), data) if base else data


def parse_setting(text: str) -> Setting:
    """`key=value`, where the value is YAML."""
    key, equals, value = text.partition("=")
    if not (key and equals):
        raise InputError(f"--set {text}: expected KEY=VALUE, such as learning_rate=5e-7")
    try:
        parsed = yaml.safe_load(value)
    except yaml.YAMLError:
        raise InputError(f"--set {text}: the value is not valid YAML") from None
    return key.strip(), anchored(parsed, Path.cwd())


def host_flags(host: HostName, words: Sequence[str]) -> list[Setting]:
    """Words for the host's own command line, as settings, so that each flag replaces the recipe's."""
    flags: dict[str, list[str]] = {}
    values = None
    for word in words:
        if word.startswith("--"):
            name, equals, value = word[2:].partition("=")
            values = flags[name] = [value] if equals else []
        elif values is None:
            raise InputError(f"unexpected argument {word!r}; the host's own flags go last, after --")
        else:
            values.append(word)
    return [(f"{host}.args.{name}", v[0] if len(v) == 1 else v or True) for name, v in flags.items()]


def _set(data: dict[str, Any], key: str, value: object) -> None:
    first, *rest = key.split(".")
    if first == "stages" and len(rest) > 1:
        stages = data.get("stages") if isinstance(data.get("stages"), list) else None
        chosen = [stage for stage in stages or () if isinstance(stage, dict) and rest[0] in ("*", stage.get("name"))]
        if not chosen and rest[0] != "*":
            raise InputError(f"--set {key}: the recipe has no stage named {rest[0]}")
        for stage in chosen:
            _set(stage, ".".join(rest[1:]), value)
        return
    if first in HOSTS and len(rest) > 1 and rest[0] in ("args", "image_args"):
        rest = [rest[0], ".".join(rest[1:])]  # OpenRLHF's flags have dots of their own.
        if first in data and data[first] is None:
            return  # A flag does not make a recipe run on a host that it rules out.
        if rest[0] == "args":
            (data.get(first) or {}).get("image_args", {}).pop(rest[1], None)
    for part in reversed(rest):
        value = {part: value}
    data.update(merged(data, {first: value}))
