"""The best of several drawings for each caption or picture, as files."""

import hashlib
import os
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from limner import Config, InputError, Pipeline, Sample, Score
from limner.core.errors import blaming
from limner.core.scorer import wait
from limner.files.atomic import write_atomically
from limner.files.images import SUFFIXES
from limner.media import medium_of_suffix
from limner.pipeline.formula import own_score
from limner.tasks._choice import takes_pictures
from limner.tasks._pictures import PictureRows
from limner_plugin.data.images import ImageStore
from limner_plugin.data.rows import Loader, Row, Source
from limner_plugin.evaluation.evaluate import episode_options, start_tasks
from limner_plugin.evaluation.journal import REPLIES, Journal
from limner_plugin.evaluation.playing import Player, reply_source
from limner_plugin.evaluation.sampling import Sampling

KINDS = (".svg", ".js", ".png")
SHOWN_SIDE = 512
"""A larger picture is shrunk for the model, as the recipes do."""


@dataclass(frozen=True)
class Drawn:
    caption: str
    """Or the name of the picture."""
    file: Path | None
    """None if no reply drew anything that the reward accepts."""
    score: Score | None
    """None if the file was there already, and is kept."""


def draw_best(
    model: str,
    captions: str | Path,
    out: Path,
    config: Config,
    sampling: Sampling,
    *,
    url: str | None = None,
    best_of: int = 4,
    turns: int | None = None,
    suffix: str | None = None,
    on_drawn: Callable[[Drawn], None] = lambda _: None,
) -> list[Drawn]:
    """`captions` is one caption, for the file `out`, or a file of them, for the folder `out`.

    It may also be a picture, for either, or a folder of pictures. Whatever has its file in the folder already is
    passed over. After an interruption, no reply is asked for again.
    """
    is_picture = isinstance(captions, Path) and captions.suffix.lower() in (*SUFFIXES, ".svg") and not captions.is_dir()
    is_one = isinstance(captions, str) or (is_picture and bool(out.suffix) and not out.is_dir())
    if is_picture and out.resolve() == Path(captions).resolve():
        raise InputError(f"--out {out}: the drawing would replace its own picture")
    options = episode_options(config, turns)
    config = config.model_copy(update={"episode": options if options.turns > 1 else None})
    with tempfile.TemporaryDirectory() as scratch, Pipeline(config) as pipeline:
        suffix, medium = _kind(pipeline, (out.suffix if is_one else suffix or "").lower(), is_one)
        rows = _rows(config, captions, is_picture, medium, out, Path(scratch))
        files = [out] if is_one else [out / f"{stem}{suffix}" for stem in _stems(rows, Path(captions))]
        wanted = [at for at, file in enumerate(files) if is_one or not os.path.lexists(file)]
        results = [Drawn(_caption_of(rows[at]), files[at], None) for at in sorted(set(range(len(rows))) - set(wanted))]
        for kept in results:
            on_drawn(kept)
        if not wanted:
            return results
        start_tasks(pipeline, rows, options.turns)
        policy = reply_source(model, url, sampling, options.turns > 1)
        asked = (model, sampling.max_tokens, sampling.temperature, sampling.seed, options, out.name)
        with _journal((out.parent if is_one else out) / f".limner-replies-{_digest(asked)}") as journal:
            player = Player(pipeline, policy, sampling, options, journal, Path(scratch))
            step = max(1, sampling.batch_size // best_of)
            for chunk in (wanted[first : first + step] for first in range(0, len(wanted), step)):
                # A name holds the whole prompt, so that a stored reply is never taken for another's.
                prompts = {
                    at: (rows[at].messages, files[at].name, *(each.name for each in rows[at].images)) for at in chunk
                }
                names = {at: [f"{_digest(*prompts[at])}-{n}" for n in range(best_of)] for at in chunk}
                seeded = {
                    name: (rows[at], (sampling.seed * len(rows) + at) * best_of + number)
                    for at in chunk
                    for number, name in enumerate(names[at])
                }
                replies: dict[str, str] = {}
                player.play(seeded, replies.__setitem__)
                for at in chunk:
                    tries = [pair for name in names[at] for pair in _turns(player, name, replies)]
                    reply, score = max(tries, key=lambda pair: pair[1].reward or 0)
                    results.append(_save(pipeline, rows[at], reply, score, files[at], may_replace=is_one))
                    on_drawn(results[-1])
    return results


def _rows(
    config: Config, asked: str | Path, is_picture: bool, medium: str | None, out: Path, scratch: Path
) -> list[Row]:
    loader = Loader(config, ImageStore(scratch, SHOWN_SIDE if takes_pictures(config) else None))
    if isinstance(asked, str) or is_picture:
        record = {"file_name": asked} if is_picture else {"prompt": asked}
        where = f"{asked!s:.200}"
        try:
            (row,) = loader.all_rows(Source(source=[record], task=config.task, medium=medium))
        except InputError as error:
            raise InputError(str(error).replace("records, row 1", where, 1)) from None
        return [replace(row, where=where)]
    rows = loader.all_rows(Source(source=asked, task=config.task, medium=medium))
    if asked.resolve() not in out.resolve().parents:
        return rows
    return [row for row in rows if not (row.original and out.resolve() in row.original.resolve().parents)]


@contextmanager
def _journal(folder: Path) -> Iterator[Journal]:
    """Its folder stays only if the work was interrupted with replies in hand."""
    with blaming(f"cannot write in {folder.parent}", OSError):
        journal = Journal(folder, {})
    is_done = False
    try:
        yield journal
        is_done = True
    finally:
        if is_done or not (folder / REPLIES).exists():
            shutil.rmtree(folder, ignore_errors=True)


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]


def _kind(pipeline: Pipeline, suffix: str, is_one: bool) -> tuple[str, str | None]:
    """The files' suffix, and the medium to ask for if it is not the task's usual one."""
    name = pipeline.config.task
    task = pipeline.task(name)[0]
    usual, named = task.medium_for({}), medium_of_suffix(suffix)
    if usual is None:
        raise InputError(f"the task {name} draws nothing")
    if suffix in (".png", usual.suffix) or not (suffix or is_one):
        return suffix or usual.suffix, None
    if named is None or not task.any_medium:
        raise InputError(
            f"--out: the task {name} gives {usual.suffix} or .png files, and not {suffix or 'ones with no ending'}"
        )
    return suffix, named.name


def _turns(player: Player, name: str, replies: dict[str, str]) -> list[tuple[str, Score]]:
    """A revision may be worse than what it revised."""
    episode = player.episodes[name]
    return [*((turn.completion, turn.score) for turn in episode.earlier), (replies[name], own_score(episode.score))]


def _save(pipeline: Pipeline, row: Row, reply: str, score: Score, file: Path, may_replace: bool) -> Drawn:
    caption = _caption_of(row)
    if not may_replace and os.path.lexists(file):  # It was made while the model was drawing.
        return Drawn(caption, file, None)
    medium = pipeline.task(row.label["task"])[0].medium_for(row.label)
    if score.status != "ok" or medium is None:
        return Drawn(caption, None, score)
    source = medium.clean_source(medium.extract(reply), score.facts)
    rows = pipeline.task(row.label["task"])[0].rows()
    if isinstance(rows, PictureRows) and (fitted := rows.files_for(row.label, source)) != [source]:
        scores = pipeline.score_sync([Sample(completion=each, label=row.label, purpose="preview") for each in fitted])
        source, score = max(zip(fitted, scores, strict=True), key=lambda pair: pair[1].reward or 0)
        reply = source
    content: bytes | str = source
    if file.suffix.lower() == ".png":
        drawing = wait(pipeline.draw(Sample(completion=reply, label=row.label)))
        if drawing.picture is None:
            return Drawn(caption, None, drawing.failed(drawing.failure or RuntimeError("it drew nothing")))
        content = rows.png_of(drawing.picture) if isinstance(rows, PictureRows) else drawing.picture.png
    with blaming(f"cannot write {file}", OSError):
        write_atomically(file, content)
    return Drawn(caption, file, score)


def _caption_of(row: Row) -> str:
    return row.original.name if row.original else str(row.label.get("caption") or row.messages[-1][1])


def _stems(rows: Sequence[Row], asked: Path) -> list[str]:
    """A name for each row's file, from its picture's path or its words. A name that is taken gets a number."""
    base = Path(os.path.abspath(asked if asked.is_dir() else asked.parent))  # noqa: PTH100 (links keep their names)
    paths = {file: Path(os.path.abspath(file)) for row in rows if (file := row.original)}  # noqa: PTH100
    names = {file: path.relative_to(base) if base in path.parents else Path(path.name) for file, path in paths.items()}
    sharing = Counter(str(name.with_suffix("")).lower() for name in names.values())
    stems: dict[str, str] = {}
    for row in rows:
        if row.original:
            name = names[row.original]
            words = str(name if sharing[str(name.with_suffix("")).lower()] > 1 else name.with_suffix(""))
        else:
            words = "-".join(re.findall(r"\w+", _caption_of(row).lower()))[:60] or "drawing"
        stem, number = words, 1
        while stem.lower() in stems:
            number += 1
            stem = f"{words}-{number}"
        stems[stem.lower()] = stem
    return list(stems.values())
