"""Which captions are kept for evaluation."""

import unicodedata
import zlib
from collections.abc import Iterable


def held_out(captions: Iterable[str]) -> set[str]:
    """About a tenth, chosen by their words, so that adding or reordering captions moves none between the splits.

    If that would leave either split empty, one caption of the two or more is held out.
    """
    hashes = {caption: zlib.crc32(_plain(caption).encode()) for caption in captions}
    distinct = set(hashes.values())
    held = {value for value in distinct if value % 10 == 0}
    if held in (set(), distinct):
        held = {min(distinct)} if len(distinct) > 1 else set()
    return {caption for caption, value in hashes.items() if value in held}


def _plain(caption: str) -> str:
    return " ".join(unicodedata.normalize("NFC", caption).casefold().split()).rstrip(".")
