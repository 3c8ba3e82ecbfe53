"""Captions from the names of files, as icon sites, emoji sets and design tools write them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

_WORD = re.compile(r"\d+(?:x\d+|px|dp|pt|x)?(?![a-z])|[A-Z]+(?![^\W\d_A-Z])|[^\W_][^\W\d_A-Z]*")
_SETTINGS = re.compile(
    r"""
    _\d+dp(?:_\w+)?$ | _FILL\d\w+$                          # Material Symbols: size, colour, fill and weight
    | ^[\w-]+?(?:--|:)(?=[a-z])                             # Iconify: the set
    | ^(?:icons8|iconmonstr|iconfinder|noun(?=[-_].*\d{3})|ic_fluent|mdi|fa[bsrl]?|bx[sl]?|wi|u[eE][0-9A-F]{3})[-_]
    | ^(?:ic_)?(?:baseline|outline|round|sharp|twotone)[-_](?=.*\d\d(?:px|dp))
    | [-_ ](?:svgrepo[-_]com|converted|min) \b
    | [-_ ]copy(?:[-_ ]\d+)$ | \ (?:-\ )?[cC]opy\b | \(\d+\) | \[Converted\]
    | (?<![^\W_])(?=[a-f]*\d)(?=\d*[a-f])(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{6,})(?![^\W_])
    """,
    re.X,
)
_NOT_A_SUBJECT = re.compile(r"ic|ico|icons?|svg|outlined?|filled|regular|duotone|twotone|\d+(?:x\d+|px|dp|pt|x)")
_STYLES = re.compile(
    "solid|bold|light|thin|line|linear|fill|round|rounded|sharp|mini|micro|alt|glyph|stroke|broken|bulk|mono|colou?r"
    "|flat|black|white|dark|default|small|medium|large|materialicons[a-z]*"
)
"""These may also belong to a subject, as in "traffic light". They are dropped where many names end in them."""
_UNNAMED = re.compile(
    r"img|image|pic|picture|photo|dscn?|untitled|unnamed|asset|artboard|group|layer|vector|drawing|file|sample"
    r"|example|frame|page|index|download|screenshot|design|src|v|\d"
)
"""What tools call a file, or a folder, that nobody has named."""
_CODE_POINTS = re.compile(r"(?:emoji[-_])?(?:u\+?|0x)?[0-9a-f]{4,5}(?:[-_ ](?:u\+?)?[0-9a-f]{4,5})*", re.I)


def captions_from_names(files: Sequence[PurePath]) -> list[str]:
    """A caption for each file, or an empty one. The paths are relative to the folder that holds them all.

    `ic_arrow-left_24px.svg`, `ArrowLeft.svg` and `arrow-left/solid.svg` all give "arrow left".
    """
    # 2615.svg is a cup only among other emoji.
    are_emoji = any(not file.stem.isdigit() and _emoji_name(file.stem) for file in files)
    names = Counter(" ".join(_words(file.stem)) for file in files)
    endings = Counter(name.rpartition(" ")[2] for name in names.elements())
    styles = {word for word, count in endings.items() if _STYLES.fullmatch(word) and count >= max(2, len(files) / 12)}
    # Among icons, one `file.svg` or `image.svg` shows what it says.
    common = (name for name, count in names.items() if count > max(2, len(files) / 50))
    unnamed = {name for name in common if all(map(_UNNAMED.fullmatch, name.split()))}
    unnamed |= {name for name in names if name.startswith(("untitled", "unnamed", "img", "dsc"))}
    return [(_emoji_name(file.stem) if are_emoji else "") or _caption(file, styles, unnamed) for file in files]


def _caption(file: PurePath, styles: set[str], unnamed: set[str]) -> str:
    """From the file's name, or else from that of the nearest folder that has a subject."""
    is_a_code = _CODE_POINTS.fullmatch(file.stem) and re.search(r"\d", file.stem)
    words = [] if is_a_code else _words(file.stem)
    while len(words) > 1 and words[-1] in styles:
        words.pop()
    caption = "" if " ".join(words) in unnamed else " ".join(words)
    if caption and not _STYLES.fullmatch(caption):
        return caption
    for folder in map(_words, reversed(file.parent.parts)):
        if not all(_STYLES.fullmatch(word) or _UNNAMED.fullmatch(word) for word in folder):
            return " ".join(folder)
    return caption


def _words(name: str) -> list[str]:
    words = [word.lower() for word in _WORD.findall(_SETTINGS.sub(" ", unicodedata.normalize("NFC", name)))]
    words = [word for word in words if not _NOT_A_SUBJECT.fullmatch(word)]
    # `cat-2` is a second cat and `2-cat` the second file, but `2-cats` and `number-2` mean what they say.
    kept = []
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        is_a_count = len(word) == 1 and after.endswith("s") and not after.endswith(("ss", "us"))
        if not word.isdigit() or is_a_count or before in ("number", "digit"):
            kept.append(word)
    return kept


def _emoji_name(stem: str) -> str:
    """The name of the emoji that a file is named for, by its code points or as it is, or else nothing."""
    import emoji

    if _CODE_POINTS.fullmatch(stem):
        codes = re.findall("[0-9a-f]{4,5}", stem.lower().removeprefix("emoji"))
        stem = "".join(chr(int(code, 16)) for code in codes)
    name = emoji.EMOJI_DATA.get(stem, {}).get("en", "").strip(":").replace("_", " ")
    return f"flag of {name}" if name and "\U0001f1e6" <= stem[0] <= "\U0001f1ff" else name
