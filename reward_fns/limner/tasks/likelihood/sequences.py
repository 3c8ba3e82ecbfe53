"""Finding and validating the DNA, RNA, protein, SMILES or text in an answer."""

import re
from collections.abc import Collection

from limner.core import Rejected

MAX_SMILES = 2000

_ALPHABETS = {"dna": set("ACGT"), "rna": set("ACGU"), "protein": set("ACDEFGHIKLMNPQRSTVWY")}
_SMILES = re.compile(r"(?:Cl|Br|[BCNOPSFIbcnops]|\[[^\[\]\s]{1,16}\]|[0-9()=#$:/\\.%+*-])++")


def find_sequence(answer: str, asked: str | None, known: Collection[str], detect: bool) -> tuple[str, str]:
    """The modality and its sequence. The label's modality decides, then a tag, then detection. Raises `Rejected`."""
    tagged = _tagged(answer, {*known, *_ALPHABETS, "smiles"})
    filled = {modality: text for modality, text in tagged.items() if text}
    if tagged and not filled:
        raise Rejected(f"the <{next(iter(tagged))}> tag is empty")
    if asked and filled and asked not in filled:
        raise Rejected(f"asked for {asked}, but the answer holds {next(iter(filled))}")
    if not (asked or filled or detect):
        raise Rejected(f"no sequence: expected one inside {' or '.join(f'<{name}>' for name in known)}")
    modality = asked or next(iter(filled), None) or _detected(answer)
    if modality not in known:
        raise Rejected(f"no model scores {modality}")
    return modality, _valid(modality, filled.get(modality, answer))


def _tagged(answer: str, names: Collection[str]) -> dict[str, str]:
    """Each tag's first content that is not empty, earliest first."""
    found: dict[str, str] = {}
    opening = None
    for tag in re.finditer(rf"<(/?)({'|'.join(map(re.escape, names))})>", answer, re.IGNORECASE | re.ASCII):
        name = tag[2].lower()
        if tag[1] and opening and opening[2].lower() == name and not found.get(name):
            found.pop(name, None)
            found[name] = answer[opening.end() : tag.start()].strip()
        opening = None if tag[1] else tag
    return found


def _detected(text: str) -> str:
    letters = set(text) - {"\n", "\r"}
    fits = [name for name, alphabet in _ALPHABETS.items() if letters and letters <= alphabet]
    if letters == _ALPHABETS["dna"]:
        fits.remove("protein")  # All four bases and none of the other sixteen amino acids.
    fits += ["smiles"] * bool(_SMILES.fullmatch(text))
    if len(fits) != 1:
        raise Rejected(f"ambiguous: it could be {' or '.join(fits)}" if fits else "not DNA, RNA, protein or SMILES")
    return fits[0]


def _valid(modality: str, text: str) -> str:
    if modality in _ALPHABETS:
        text = "".join(text.split()).upper()
        if stray := sorted(set(text) - _ALPHABETS[modality]):
            raise Rejected(f"not valid {modality}: it holds {stray[0]!r}")
    elif modality == "smiles":
        from rdkit import Chem, rdBase

        with rdBase.BlockLogs():
            if len(text) > MAX_SMILES or not _SMILES.fullmatch(text) or Chem.MolFromSmiles(text) is None:
                raise Rejected("not valid SMILES")
    return text
