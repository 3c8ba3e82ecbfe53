import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from limner import Config, InputError, Pipeline, Rejected, Sample, SetupError
from limner.tasks.likelihood.masked import MaskedModel, MaskedOptions
from limner.tasks.likelihood.sequences import find_sequence

ESM, BERT = "facebook/esm2_t6_8M_UR50D", "google/bert_uncased_L-2_H-128_A-2"
UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
ASPIRIN = "CC(=O)Oc1ccccc1C(=O)O"
KNOWN = ("dna", "rna", "protein", "smiles")


@pytest.fixture(scope="module")
def score():
    # The routing of SMILES is tested with an English model, which can spell it but knows no chemistry.
    models = {"protein": {"name": ESM, "max_positions": 24}, "text": BERT, "smiles": BERT}
    with Pipeline(Config(task="likelihood", tasks={"likelihood": {"models": models}})) as pipeline:
        yield lambda answer, **label: pipeline.score_sync([Sample(completion=answer, label=label)])[0]


def test_it_equals_masking_one_token_at_a_time_whatever_the_batch():
    from transformers import pipeline

    words = ["she", "opened", "the", "door", "and", "went", "in"]
    fill = pipeline("fill-mask", BERT)
    holes = [" ".join([*words[:at], "[MASK]", *words[at + 1 :]]) for at in range(len(words))]
    expected = sum(math.log(fill(h, targets=[w])[0]["score"]) for h, w in zip(holes, words, strict=True)) / len(words)
    for batch_tokens in (1, 30, 8192):
        result = MaskedModel(MaskedOptions(name=BERT, batch_tokens=batch_tokens)).score(" ".join(words))
        assert (result.mean, result.positions) == (pytest.approx(expected, abs=1e-3), len(words))


def test_a_real_protein_beats_its_shuffle_and_a_sentence_beats_its_own(score):
    real = score(f"Here: <protein>{UBIQUITIN}</protein>")
    shuffled = score("".join(random.Random(0).sample(UBIQUITIN, len(UBIQUITIN))), modality="protein")
    assert real.reward > shuffled.reward > 0.05
    assert "over 24 of 76 tokens" in real.notes["likelihood"]
    assert score(UBIQUITIN.lower() + "<|im_end|>", modality="Protein").reward == real.reward
    assert score("<text>she went to the store</text>").reward > score("<text>the to store she went</text>").reward
    assert score(f"<smiles>{ASPIRIN}</smiles>").notes["likelihood"].startswith("smiles")


def test_repetition_does_not_pay(score):
    real = score(UBIQUITIN[:40], modality="protein")
    for repeated in (UBIQUITIN[:20] * 2, UBIQUITIN[:10] * 4, "G" * 40):
        assert score(repeated, modality="protein").reward < real.reward


@pytest.mark.parametrize(
    ("answer", "modality", "cause"),
    [
        (UBIQUITIN, None, "no sequence"),
        ("<protein> </protein>", None, "tag is empty"),
        ("<protein>MKV</protein>", None, "too short"),
        (f"<protein>{UBIQUITIN}1</protein>", None, "not valid protein"),
        (f"<smiles>{ASPIRIN}</smiles>", "protein", "asked for protein"),
        ("<dna>ACGTTGCAAGCTTAGC</dna>", None, "no model scores dna"),
        ("CC(=O)Oc1cccccC(=O)O", "smiles", "not valid SMILES"),
        ("the cat sat on the [MASK] today", "text", "does not know"),
        ("the cat sat on the \U0001f9ff today", "text", "does not know"),
        (" ".join(map(str, range(600))), "text", "longer than the limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_invalid_output_ranks_below_the_floor_of_valid_output(score, answer, modality, cause):
    result = score(answer, modality=modality)
    assert (result.status, result.reward) == ("rejected", 0)
    assert cause in result.reason


def test_a_failure_of_the_model_is_unscored(score, monkeypatch):
    monkeypatch.setattr(MaskedModel, "_masked", lambda *_: float("nan"))
    assert score("she went to the store", modality="text").reward is None


def test_a_label_without_a_model_and_a_model_without_its_head_are_errors(score, tmp_path):
    from transformers import AutoModel, AutoTokenizer

    with pytest.raises(InputError, match="no model for dna"):
        score("ACGT", modality="dna")
    for part in (AutoModel, AutoTokenizer):
        part.from_pretrained(BERT).save_pretrained(tmp_path)
    config = Config(task="likelihood", tasks={"likelihood": {"models": {"text": str(tmp_path)}}})
    with Pipeline(config) as pipeline, pytest.raises(SetupError, match="not a whole masked language model"):
        pipeline.score_sync([Sample(completion="")])


@pytest.mark.parametrize(
    ("answer", "asked", "found"),
    [
        ("<dna></dna><smiles>CCCl</smiles><dna>ACGT</dna>", None, ("smiles", "CCCl")),
        ("<smiles>CCC</smiles> <DNA>ac\ngt</DNA>", "dna", ("dna", "ACGT")),
        ("CCC", "smiles", ("smiles", "CCC")),
        ("GATTACA", None, ("dna", "GATTACA")),
        ("GAUUACA", None, ("rna", "GAUUACA")),
        (UBIQUITIN, None, ("protein", UBIQUITIN)),
        (ASPIRIN, None, ("smiles", ASPIRIN)),
    ],
)
def test_the_label_decides_then_the_earliest_tag_then_detection(answer, asked, found):
    assert find_sequence(answer, asked, KNOWN, detect=True) == found


@pytest.mark.parametrize("text", ["CCC", "CCN", "GAGA"])
def test_detection_refuses_ambiguous_text(text):
    with pytest.raises(Rejected, match="ambiguous"):
        find_sequence(text, None, KNOWN, detect=True)


@given(st.lists(st.sampled_from(["<dna>", "</dna>", "<smiles>", "</smiles>", "ACGT", "C(", "["]) | st.text()))
def test_any_answer_gives_a_sequence_or_a_rejection(pieces):
    try:
        modality, sequence = find_sequence("".join(pieces), None, KNOWN, detect=True)
    except Rejected as rejection:
        assert str(rejection)
    else:
        assert modality in KNOWN
        assert sequence
