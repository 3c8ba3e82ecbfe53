"""Pictures that a label refers to."""

import base64
import binascii
import re
from pathlib import Path


def locate(reference: object, folder: Path | None) -> Path | bytes:
    """A data URL's bytes, or the path of a local file, which must lie in `folder` if one is given.

    Labels may come over HTTP, so nothing is ever downloaded. Raises ValueError.
    """
    if not isinstance(reference, str) or not reference.strip():
        raise ValueError("expected a picture's path or a data: URL")
    if data := re.match(r"data:[\w/.+-]*;base64,", reference):
        try:
            return base64.b64decode(reference[data.end() :])
        except binascii.Error:
            raise ValueError("the data: URL is not valid base64") from None
    if re.match(r"[A-Za-z][\w+.-]*://", reference):
        raise ValueError("addresses are not fetched: give a local path or a data: URL")
    try:
        root = folder.expanduser().resolve() if folder else Path.cwd()
        path = root / reference.strip()
        # Checked by name, so that links which the owner put in the folder work.
        if folder and (".." in path.parts or not (path.is_relative_to(root) or path.resolve().is_relative_to(root))):
            raise ValueError(f"{reference} is outside {folder}")
        if not path.is_file():
            raise ValueError(f"{path}: no such file")
    except OSError as error:
        raise ValueError(f"{reference[:80]}: {error.strerror}") from None
    return path
