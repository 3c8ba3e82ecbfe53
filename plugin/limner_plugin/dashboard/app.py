"""The viewer's web application."""

import logging
import re
import threading
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Annotated

import fastapi
from fastapi import APIRouter, Body, Depends, FastAPI, HTTPException, Request
from fastapi.responses import FileResponse, PlainTextResponse, Response
from fastapi.staticfiles import StaticFiles
from pyarrow import compute
from pydantic_core import to_json

from limner.core.errors import LimnerError, describe
from limner.files.images import thumbnail
from limner.runs.log import PICTURE, read_settings, run_names, stored_file
from limner.runs.ratings import RATINGS, Rating, choose, rate
from limner.runs.sources import medium_of, source_of
from limner.runs.table import TERM
from limner_plugin.dashboard import gallery
from limner_plugin.dashboard.curves import curves
from limner_plugin.dashboard.detail import detail
from limner_plugin.dashboard.guard import Guard
from limner_plugin.dashboard.index import RunIndex
from limner_plugin.dashboard.listing import reported
from limner_plugin.dashboard.rating import pairs_to_compare, pictures_to_rate
from limner_plugin.report.page import page_of

logger = logging.getLogger("limner")

POLL_SECONDS = 0.5
THUMBNAIL = 256
IMMUTABLE = {"Cache-Control": "private, max-age=31536000, immutable"}

api = APIRouter(prefix="/api/runs")
_thumbnail = lru_cache(maxsize=2048)(thumbnail)


def create_app(
    folders: Sequence[Path], group_size: int | None = None, groups_per_step: int | None = None, token: str = ""
) -> FastAPI:
    """Raises InputError if a folder is not a run log. The logs are read in the background, from start-up on.

    With a token, every path begins with it.
    """
    runs = [RunIndex(folder, name, group_size, groups_per_step) for folder, name in run_names(folders).items()]

    @asynccontextmanager
    async def following(_: FastAPI) -> AsyncIterator[None]:
        stop = threading.Event()
        reader = threading.Thread(target=_follow, args=(runs, stop), name="limner-view", daemon=True)
        reader.start()
        yield
        stop.set()
        reader.join()

    app = FastAPI(lifespan=following, openapi_url=None)
    app.state.runs = runs
    app.include_router(api)
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    app.add_middleware(Guard, token=token)
    for fault in LimnerError, OSError:
        app.add_exception_handler(fault, lambda _, error: PlainTextResponse(describe(error), 500))
    return app


def _follow(runs: list[RunIndex], stop: threading.Event) -> None:
    whole = list(runs)
    for number, run in enumerate(whole):
        with suppress(Exception):  # Reading the whole log meets the same fault, and reports it.
            runs[number] = run.preview() or run
    while not stop.is_set():
        for number, run in enumerate(whole):
            try:
                run.catch_up(stop)
                run.loaded, run.problem = True, None
            except Exception as error:  # One bad log must not stop the others. The page shows its error.
                if run.problem != describe(error):
                    logger.error("%s", describe(error))
                run.problem = describe(error)
            runs[number] = run
        stop.wait(POLL_SECONDS)


def _run(request: Request, number: int) -> RunIndex:
    runs: list[RunIndex] = request.app.state.runs
    if not 0 <= number < len(runs):
        raise HTTPException(404, "no such run")
    return runs[number]


Run = Annotated[RunIndex, Depends(_run)]


def _row(run: Run, row: int) -> int:
    if not 0 <= row < len(run.table):
        raise HTTPException(404, "no such sample")
    return row


Row = Annotated[int, Depends(_row)]


def _json(content: object) -> Response:
    return Response(to_json(content, inf_nan_mode="null"), media_type="application/json")


@api.get("")
def list_runs(request: Request) -> Response:
    def summary(run: RunIndex) -> dict[str, object]:
        loaded, table, rated = run.loaded, run.table, Counter(run.ratings().values())
        terms = [column.removeprefix(TERM) for column in table.column_names if column.startswith(TERM)]
        return {
            "name": run.name,
            "folder": str(run.folder),
            "revision": len(table),
            "samples": len(table),
            "step": run.training[-1].step if run.training else None,
            "resumes": compute.max(table["resume_count"]).as_py(),
            "derivedSteps": run.derived_steps,
            "progress": None if loaded else run.progress(),
            "problem": run.problem,
            "groupBy": sorted(run.group_by),
            "labels": gallery.label_choices(run),
            "weights": {name: run.weights.get(name, 0) for name in terms},
            "conditions": sorted(run.conditions),
            "tags": gallery.tags(table),
            "rated": {rating: rated[rating] for rating in RATINGS},
            "pairs": len(run.chosen_pairs()),
            "ratingsRevision": run.ratings_revision(),
        }

    return _json([summary(run) for run in request.app.state.runs])


@api.get("/{number}/curves")
def get_curves(run: Run) -> Response:
    return _json(curves(run))


@api.get("/{number}/strip")
def get_strip(run: Run, query: Annotated[gallery.Query, fastapi.Query()]) -> Response:
    return _json(gallery.strip(run, query))


@api.get("/{number}/samples")
def search(run: Run, query: Annotated[gallery.Query, fastapi.Query()]) -> Response:
    return _json(gallery.search(run, query))


@api.get("/{number}/sample")
def find_sample(run: Run, id: str) -> Response:
    """Null if no record has this id, or none yet."""
    row = run.table["id"].index(id).as_py()
    return _json(None if row < 0 else detail(run, row))


@api.get("/{number}/samples/{row}")
def get_sample(run: Run, row: Row) -> Response:
    return _json(detail(run, row))


@api.get("/{number}/samples/{row}/download")
def download(
    run: Run, row: Row, turn: Annotated[int | None, fastapi.Query(ge=1)] = None, png: bool = False
) -> Response:
    """The sample or one of its earlier turns, as its picture or as a file that draws it."""
    record = run.record(row)
    picture = dict(enumerate(record.earlier_pictures, 1)).get(turn or 0, record.picture)
    stored = file.read_bytes() if (file := stored_file(run.folder, picture)) else None
    stem = f"{run.name}-step-{run.table['step'][row]}-{row}{f'-turn-{turn}' if turn else ''}"
    if png and stored:
        return _attachment(f"{stem}.png", stored)
    medium, source = medium_of(run.folder, record), source_of(run.folder, record, turn)
    if png or medium is None or source is None:
        raise HTTPException(404, f"this sample has no {'picture' if png else 'code'}")
    settings = read_settings(run.folder, record.settings)
    shown = dict(enumerate(record.sample.earlier, 1)).get(turn or 0, record)
    suffix, text = medium.download(source, settings.seed if settings else 0, stored, shown.score.facts)
    return _attachment(stem + suffix, text)


@api.get("/{number}/report")
def report(run: Run, query: Annotated[gallery.Query, fastapi.Query()]) -> Response:
    return _attachment(f"{run.name}-report.html", page_of([reported(run, query)]))


def _attachment(name: str, content: str | bytes) -> Response:
    name = re.sub(r"[^A-Za-z0-9._-]+", "-", name)
    # The type and the policy each keep a page from running in this origin, should a browser show it after all.
    headers = {
        "Content-Disposition": f'attachment; filename="{name}"',
        "Content-Security-Policy": "sandbox; default-src 'none'",
    }
    return Response(content, 200, headers, "application/octet-stream")


@api.get("/{number}/pictures/{name:path}")
def get_picture(run: Run, name: str, small: bool = False) -> Response:
    picture = f"pictures/{name}"
    if not (re.fullmatch(PICTURE, picture) and (path := stored_file(run.folder, picture))):
        raise HTTPException(404, "no such picture")
    if small:
        return Response(_thumbnail(path, THUMBNAIL), 200, IMMUTABLE, "image/jpeg")
    return FileResponse(path, 200, IMMUTABLE, "image/png")


@api.post("/{number}/queue")
def get_queue(run: Run, skipped: Annotated[list[str], Body()], pairs: Annotated[bool, Body()] = False) -> Response:
    revision = run.ratings_revision()
    return _json((pairs_to_compare if pairs else pictures_to_rate)(run, skipped) | {"revision": revision})


@api.post("/{number}/ratings")
def add_rating(run: Run, picture: Annotated[str, Body()], rating: Annotated[Rating | None, Body()] = None) -> Response:
    if run.table["picture"].index(picture).as_py() < 0:
        raise HTTPException(404, "no such picture")
    before = run.ratings().get(picture)
    rate(run.folder, picture, rating)
    return _json({"before": before, "revision": run.ratings_revision()})


@api.post("/{number}/choices")
def add_choice(
    run: Run,
    chosen: Annotated[str, Body()],
    rejected: Annotated[str, Body()],
    withdrawn: Annotated[bool, Body()] = False,
) -> Response:
    rows = {run.table["id"].index(id).as_py() for id in (chosen, rejected)} - {-1}
    if len(rows) < 2 or len({run.table["group"][row].as_py() for row in rows}) > 1:
        raise HTTPException(404, "no two such samples in one group")
    choose(run.folder, chosen, rejected, withdrawn)
    return _json({"pairs": len(run.chosen_pairs()), "revision": run.ratings_revision()})
