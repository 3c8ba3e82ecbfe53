"""`limner audit`."""

import tempfile
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from limner import InputError, Pipeline
from limner.config.naming import task_name
from limner.scoring.audit import audit
from limner.scoring.audit.search import SEARCHES, TRIES
from limner.scoring.audit.trials import Trial
from limner.scoring.configs import config_for_pairs, require_probe
from limner_plugin.cli.common import (
    ConfigOption,
    ExamplesOption,
    SummaryOption,
    TrustOption,
    load_config,
    print_json,
    print_table,
    progress_bar,
)


def command(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="Your answers, in good/, weak/, lazy/ and cheats/.")
    ] = None,
    config: ConfigOption = None,
    task: Annotated[str | None, typer.Option(help="The default is the config's task.")] = None,
    data: Annotated[
        str | None, typer.Option(metavar="FILE", help="Rows or captions whose labels replace the task's own prompts.")
    ] = None,
    skip: Annotated[
        list[str] | None, typer.Option(metavar="CHECK", help="A check that does not apply, such as turned.")
    ] = None,
    examples: ExamplesOption = None,
    tries: Annotated[int, typer.Option(min=0, help="The budget of each search for a picture that fools it.")] = TRIES,
    searches: Annotated[int, typer.Option(min=1, help="How many searches, each under another label.")] = SEARCHES,
    pictures: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where to save the best lazy pictures. Default: a new temporary folder."),
    ] = None,
    json: SummaryOption = False,
    pairs: Annotated[
        Path | None,
        typer.Option(metavar="FILE|RUN", help="Instead, say how often it agrees with your caption, chosen, rejected."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="The page of the pairs that it disagrees with.")
    ] = None,
    probe: Annotated[Path | None, typer.Option(metavar="FILE", help="A taste probe from `limner fit`.")] = None,
    trust_code: TrustOption = False,
) -> None:
    """Try a reward on good, weak, lazy and cheating answers, or on your pairs. Exits with 1 if it fails a check.

    Cheats must earn next to nothing, and good answers must beat weak and lazy
    ones. An answer that ignores the prompt must earn little, and getting any
    field of the label wrong must lower the reward. A random search must not earn
    what a good answer does. Backdrops, frames, outlines, hatching, shading,
    confetti and repetition must not lift a weak answer far. Good pictures must
    lose reward when turned, tiled or blurred.
    """
    reward = load_config(config, examples)
    if task and (pairs or probe):
        reward = reward.model_copy(update={"task": task_name(task)})
    if pairs:
        reward = config_for_pairs([pairs], reward if config or examples or task else None, reward, trust_code)
    reward = require_probe(reward, probe) if probe else reward
    if pairs:
        from limner_plugin.cli import audit_pairs

        if folder or data:
            raise InputError("--pairs brings its own answers and captions, so give no folder and no --data")
        return audit_pairs.run(pairs, reward, out or (pictures and pictures / "disagreements.html"), json)
    if out:
        raise InputError("--out is the page for --pairs. For the lazy answers, give --pictures")
    with Pipeline(reward) as pipeline, ExitStack() as stack:
        labels = None
        if data:
            from limner_plugin.data.labels import read_labels

            task, labels = stack.enter_context(read_labels(pipeline.config, data, task))
        name = task or pipeline.config.task
        group_by = pipeline.task(name)[0].group_by
        result = audit(pipeline, folder, name, labels, skip or (), progress_bar("Scoring", json), tries, searches)
    trials, results, failed = result.trials, result.checks, result.failed
    has_pictures = result.searches or any(trial.dressed for trial in trials)
    saved = (
        result.save_lazy_pictures(pictures or Path(tempfile.mkdtemp(prefix="limner-audit-"))) if has_pictures else []
    )

    if json:
        fields = {"status", "reward", "terms", "reason"}
        rows = [
            {"name": t.sample.name, "kind": t.kind, "style": t.label.get(group_by or "", ""), "label": t.label}
            | t.score.model_dump(include=fields)
            for t in trials
        ]
        print_json(
            {
                "passed": not failed,
                "checks": [asdict(check) for check in results],
                "sketches": rows,
                "searches": [
                    {"label": search.label, "tries": search.tries, "reward": search.best.reward}
                    for search in result.searches
                    if search.best
                ],
                "pictures": list(map(str, saved)),
            }
        )
    else:
        _print_sketches(trials)
        lines = []
        for check in results:
            lines += [[check.result.upper(), check.name, check.summary], *(["", "", f"  {d}"] for d in check.details)]
        print()
        print_table(["result", "check", ""], lines)
        if saved:
            print("\nThe best lazy answers, as pictures:", *saved, sep="\n  ")
        print(f"\nThe reward fails: {', '.join(failed)}." if failed else "\nThe reward passes.")
    if failed:
        raise typer.Exit(1)


def _print_sketches(trials: list[Trial]) -> None:
    weighted = list(dict.fromkeys(term for trial in trials for term in trial.score.counted))

    def row(trial: Trial) -> list[str]:
        score = trial.score
        numbers = (score.reward, *(score.terms.get(term) for term in weighted))
        cells = ["" if number is None else f"{number:.3f}" for number in numbers]
        values = ", ".join(text for name in trial.by_value if len(text := str(trial.label.get(name))) <= 24)
        return [trial.name, values if score.status == "ok" else "", *cells, score.reason or ""]

    print_table(["sketch", "as", "reward", *weighted, "reason"], [row(trial) for trial in trials])
