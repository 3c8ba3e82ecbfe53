"""The recipe format: finding a recipe, laying settings over it, and checking it."""

from collections.abc import Sequence
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self

import yaml
from pydantic import Field, ValidationError, create_model, field_validator, model_validator

from limner.config.layers import anchored, merged
from limner.core import Options
from limner.core.errors import InputError, blaming
from limner.files.text import read_yaml
from limner.tasks import CAPTION_TASK, DEFAULT_TASK
from limner_plugin.curriculum.rules import Rules
from limner_plugin.data import Source
from limner_plugin.hosts.launcher.base import Host
from limner_plugin.hosts.launcher.job import HostOptions, Hyperparameters
from limner_plugin.hosts.registry import HOST_NAMES, all_hosts

RECIPES = Path(__file__).with_name("recipes")

Setting = tuple[str, Any]
"""A dotted key and its value."""


class ServerOptions(Options):
    host: str | None = None
    """The default is loopback on one node, and this machine's address on several."""
    port: int = Field(default=0, ge=0, le=65535)
    ray: str | None = None
    start_seconds: float = Field(default=900, gt=0)


class WarmStart(Options):
    """Supervised training before GRPO. With neither `write` nor `data`, it learns the task's examples."""

    write: str | None = None
    """`file.py:function` or `module:function`. It takes a row's label and a `random.Random`, and returns a reply."""
    data: str | None = None
    """A file from `limner export --format sft`."""
    steps: int | None = Field(default=None, ge=1)
    """The default is 100 with `write`, and otherwise three passes."""
    batch_size: int = Field(default=4, ge=1)
    learning_rate: float = Field(default=3e-4, gt=0)
    lora: bool | None = None
    """The default is a LoRA, unless the host is TRL and trains without one."""


class StageSettings(Hyperparameters):
    """What each stage may set for itself."""

    tasks: list[Source] = Field(default=[Source(source=DEFAULT_TASK)], min_length=1)
    held_out: list[Source] = []
    """Rows for probes. The default is the tasks' own held-out rows."""
    config: str | None = None
    reward: dict[str, Any] = {}
    """Changes to the reward config."""
    max_image_side: int | None = Field(default=None, ge=1)
    rules: Rules = Rules()

    @field_validator("tasks", "held_out", mode="before")
    @classmethod
    def _as_sources(cls, value: object) -> object:
        items = value if isinstance(value, list) else [value]
        return [{"source": item} if isinstance(item, str) else item for item in items]


class Stage(StageSettings):
    name: str = Field(pattern=r"^\w[\w-]*$")


class Recipe(StageSettings):
    """`load_recipe` adds a section for each host."""

    version: Literal[1] = 1
    description: str = ""
    model: str
    stages: list[Stage] | None = Field(default=None, min_length=1)
    warm_start: WarmStart | Literal[False] | None = None
    """The default is one on the task's examples, if it has any that are source files."""
    server: ServerOptions = ServerOptions()

    @model_validator(mode="after")
    def _distinct_stages(self) -> Self:
        names = [stage.name for stage in self.stages or ()]
        if len(set(names)) < len(names):
            raise ValueError("two stages have the same name")
        if "rules" in self.model_fields_set and not names:
            raise ValueError("rules apply to stages, and there are none; one stage is enough")
        return self

    def sections(self) -> dict[str, HostOptions]:
        """The options for each host that the recipe runs on."""
        return {name: options for name in HOST_NAMES if (options := getattr(self, name))}

    def on(self, host: Host) -> HostOptions:
        if host.name not in (sections := self.sections()):
            raise InputError(f"this recipe has no `{host.name}` section; it runs on {', '.join(sections)}")
        return sections[host.name]


@cache
def _with_host_sections() -> type[Recipe]:
    """`Recipe`, with a field for each host."""
    fields: dict[str, Any] = {
        host.name: (host.options_type | None, None if host.needs_section else host.options_type())
        for host in all_hosts()
    }
    return create_model("Recipe", __base__=Recipe, **fields)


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
    return checked_recipe(recipe_data(source, settings), source)


def recipe_data(source: str | dict[str, Any], settings: Sequence[Setting] = ()) -> dict[str, Any]:
    """A recipe's file, or the data that a run stored, with the settings laid over it."""
    data = _read(find_recipe(source), ()) if isinstance(source, str) else deepcopy(source)
    for key, value in settings:
        _set(data, key, value)
        data = _migrated(data)
    return data


def checked_recipe(data: dict[str, Any], name: str) -> Recipe:
    with blaming(name, ValidationError):
        shared = {key: value for key, value in data.items() if key in StageSettings.model_fields}
        StageSettings.model_validate(shared)  # So that a fault here is not reported once for every stage.
        if data.get("stages", ()) is None:
            data = {key: value for key, value in data.items() if key != "rules"}
        if isinstance(data.get("stages"), list):
            data = data | {
                "stages": [merged(shared, stage) if isinstance(stage, dict) else stage for stage in data["stages"]]
            }
        return _with_host_sections().model_validate(data)


def with_flags_as_settings(data: dict[str, Any], name: str, host: Host) -> dict[str, Any]:
    """The recipe, with each flag of the host's that stands for a setting turned into that setting, in every stage."""
    data = deepcopy(data)
    for flag, key in host.setting_flags.items():
        if given := _take_flag(data, host, flag):
            recipe = checked_recipe(data, name)
            options = recipe.on(host)
            options = options.model_copy(update={"args": options.args | {flag: given[-1]}})
            sections = zip([data, *(data.get("stages") or ())], [recipe, *(recipe.stages or ())], strict=True)
            for section, settings in sections:
                section[key] = host.setting_from(flag, options, settings)
    return data


def _take_flag(data: dict[str, Any], host: Host, flag: str) -> list[object]:
    """Remove a flag from the host's `args`, with or without dashes or plus signs in front, and give its values."""
    args = section.get("args") if isinstance(section := data.get(host.name), dict) else None
    if not isinstance(args, dict):
        return []
    return [args.pop(name) for name in list(args) if str(name).lstrip("+-") == flag and args[name] not in (None, False)]


def resolved(data: dict[str, Any], recipe: Recipe, host: Host) -> dict[str, Any]:
    """The recipe as a run stores it, with every default stated. A stage keeps only its own changes."""
    other_hosts = set(HOST_NAMES) - {host.name}
    stated = recipe.model_dump(mode="json", exclude={"stages", *other_hosts, *(() if recipe.stages else ["rules"])})
    return stated | {"stages": data.get("stages")}


def _migrated(data: dict[str, Any]) -> dict[str, Any]:
    """Recipes of release bf039ce have the warm start in TRL's section."""
    if not (isinstance(data.get("trl"), dict) and "warm_start" in data["trl"]):
        return data
    section = dict(data["trl"])
    warm_start = section.pop("warm_start") or False
    return merged(data | {"trl": section}, {"warm_start": warm_start})


def _read(path: Path, seen: tuple[Path, ...]) -> dict[str, Any]:
    if path in seen:
        raise InputError(f"{path}: the recipe extends itself")
    data: dict[str, Any] = _migrated(anchored(read_yaml(path), path.parent))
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


def common_settings(
    steps: int | None = None,
    config: str | None = None,
    data: Sequence[str] | None = None,
    examples: Path | None = None,
    warm_start: Path | None = None,
) -> list[Setting]:
    """The settings that have flags of their own. Paths become absolute, so that a run resumes from any folder."""
    values = {"steps": steps, "config": config and (str(Path(config).resolve()) if Path(config).is_file() else config)}
    settings: list[Setting] = [
        (f"{scope}{key}", value) for key, value in values.items() if value is not None for scope in ("", "stages.*.")
    ]
    sources = [str(Path(source).resolve()) if _names_a_path(source) else source for source in data or ()]
    settings += [("tasks", sources)] if sources else []
    if examples:
        settings += [(f"reward.tasks.{CAPTION_TASK}.examples", str(examples.resolve())), ("warm_start.write", None)]
        settings += [("reward.task", CAPTION_TASK), *([] if sources else [("tasks", [CAPTION_TASK])])]
    return settings + (
        [("warm_start.write", None), ("warm_start.data", str(warm_start.resolve()))] if warm_start else []
    )


def _names_a_path(source: str) -> bool:
    """A bare word is a task's name, even if a folder has that name too."""
    return Path(source).exists() and not source.isidentifier()


def host_flags(host: Host, words: Sequence[str]) -> list[Setting]:
    """Words for the host's own command line, as settings, so that each flag replaces the recipe's."""
    return [(f"{host.name}.args.{name}", value) for name, value in host.syntax.read(words).items()]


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
    if first in HOST_NAMES and len(rest) > 1 and rest[0] in ("args", "image_args"):
        rest = [rest[0], ".".join(rest[1:])]  # A host's flags may have dots of their own.
        if first in data and data[first] is None:
            return  # A flag does not make a recipe run on a host that it rules out.
        if rest[0] == "args":
            (data.get(first) or {}).get("image_args", {}).pop(rest[1], None)
    for host in all_hosts():  # A setting replaces any earlier flag that stands for it.
        for flag in (flag for flag, setting in host.setting_flags.items() if setting == key):
            _take_flag(data, host, flag)
    for part in reversed(rest):
        value = {part: value}
    data.update(merged(data, {first: value}))
