"""What the pages that open offline share."""

import base64
from contextlib import suppress
from pathlib import Path

import jinja2

from limner.core.text import counted
from limner.files.images import thumbnail

THUMBNAIL = 192


def render(template: str, **values: object) -> str:
    """Every value is escaped, so that users' and models' text stays text."""
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    environment.filters["counted"] = counted
    return environment.get_template(template).render(values)


def inline_picture(file: Path) -> str | None:
    """A small copy as a `data:` address, unless the file is gone."""
    with suppress(OSError):
        return f"data:image/jpeg;base64,{base64.b64encode(thumbnail(file, THUMBNAIL)).decode()}"
    return None
