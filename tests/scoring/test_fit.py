import json
import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw

from limner import Config, InputError, Sample, Score
from limner.models.crossval import cross_validate, near_duplicates
from limner.models.embedder import Embedder
from limner.models.picking import most_informative
from limner.models.probe import Probe
from limner.runs.log import RunWriter
from limner.runs.ratings import rate
from limner.scoring.rated import read_rated
from support.view import invoke, png, unit

LEVELS = np.array(["nope", "okay", "love"])


def tastes(count, seed=0, width=32):
    """Embeddings, and ratings that follow one direction among them."""
    vectors = unit(np.random.default_rng(seed).normal(size=(count, width)))
    return vectors, list(LEVELS[np.argsort(np.argsort(vectors[:, 0])) * 3 // count])


def rated_run(folder, vectors, ratings):
    writer, name = RunWriter(folder), Embedder(Config().embedder).name
    for index, (vector, rating) in enumerate(zip(vectors, ratings, strict=True)):
        sample = Sample(completion="", label={"style": "../anime" if index % 2 else "psych"})
        rate(
            folder,
            writer.write("eye", sample, Score(status="ok", reward=0.5), png(index), vector, name).picture,
            rating,
        )
    return folder


def fit(tmp_path, *arguments):
    return invoke("fit", "--out", tmp_path / "probe.json", *arguments).stdout


def test_a_rated_run_gives_a_probe_and_references_without_loading_a_model(tmp_path, monkeypatch):
    monkeypatch.delattr(Embedder, "_load")
    vectors, ratings = tastes(90)
    text = fit(tmp_path, rated_run(tmp_path / "run", vectors, ratings), "--references", tmp_path / "refs")
    assert "90 ratings: 30 love, 30 okay, 30 nope" in text
    assert "chance 0.50" in text
    assert "warning" not in text
    probe = Probe.load(tmp_path / "probe.json")
    unseen, truth = tastes(90, seed=1)
    assert min(probe.value(v) for v, r in zip(unseen, truth, strict=True) if r == "love") > 0.5
    copies = list((tmp_path / "refs").glob("*/*.png"))
    assert {path.read_bytes() for path in copies} == {png(i) for i, rating in enumerate(ratings) if rating == "love"}
    assert {path.parent.name for path in copies} == {"-anime", "psych"}


@pytest.mark.parametrize(
    ("count", "shuffle", "warning"),
    [(2, False, "or even to test"), (20, False, "too few ratings to trust: 20"), (90, True, "not clearly better")],
)
def test_it_says_when_the_probe_cannot_be_trusted(tmp_path, count, shuffle, warning):
    vectors, ratings = tastes(count)
    ratings = np.random.default_rng(0).permutation(ratings) if shuffle else ratings
    result = json.loads(fit(tmp_path, rated_run(tmp_path / "run", vectors, ratings), "--json"))
    assert warning in result["warnings"][0]


def test_near_duplicates_do_not_pass_for_skill():
    random = np.random.default_rng(0)
    originals, ratings = tastes(30, width=128)
    vectors = unit(np.repeat(originals, 4, 0) + 0.005 * random.normal(size=(120, 128)))
    ratings = list(np.repeat(random.permutation(ratings), 4))
    assert list(near_duplicates(vectors)) == list(np.repeat(range(30), 4))
    honest, leaky = cross_validate(vectors, ratings), cross_validate(vectors, ratings, range(120))
    assert leaky.pair_accuracy > 0.95
    assert honest.groups == 30
    assert honest.interval[0] < 0.5 < honest.interval[1]


def test_useless_ratings_score_near_chance_and_good_ones_far_above():
    vectors, ratings = tastes(90)
    shuffled = [cross_validate(vectors, list(np.random.default_rng(seed).permutation(ratings))) for seed in range(12)]
    assert np.mean([result.pair_accuracy for result in shuffled]) == pytest.approx(0.5, abs=0.05)
    assert np.mean([result.rank_correlation for result in shuffled]) == pytest.approx(0, abs=0.1)
    real = cross_validate(vectors, ratings)
    assert real.interval[0] > 0.85
    assert real.rank_correlation > 0.75


def test_picks_cover_the_common_kinds_that_are_not_rated_yet():
    random = np.random.default_rng(0)
    kinds = np.repeat(range(6), [150, 20, 20, 20, 20, 1])
    centres = unit(random.normal(size=(6, 64)))
    vectors = unit(centres[kinds] + 0.01 * random.normal(size=(len(kinds), 64)))
    assert set(kinds[most_informative(vectors, vectors[:10], 4)]) >= {1, 2, 3}
    assert not {0, 5} & set(kinds[most_informative(vectors, vectors[:10], 3)])
    assert sorted(most_informative(vectors[[0, 0, 0]], vectors[:0], 5)) == [0, 1, 2]


@pytest.fixture
def folders(tmp_path):
    for rating, shape in {"Love": "ellipse", "nope": "rectangle"}.items():
        (tmp_path / "rated" / rating).mkdir(parents=True)
        for colour in "red", "blue":
            image = Image.new("RGB", (96, 96), "white")
            getattr(ImageDraw.Draw(image), shape)((16, 16, 80, 80), colour)
            image.save(tmp_path / "rated" / rating / f"{colour}.{'PNG' if colour == 'red' else 'jpg'}")
        (tmp_path / "rated" / rating / "._red.png").write_text("left by macOS")
    return tmp_path / "rated"


def test_folders_of_pictures_go_through_the_real_embedder(tmp_path, folders):
    result = json.loads(fit(tmp_path, folders, "--json"))
    assert result["counts"] == {"love": 2, "okay": 0, "nope": 2}
    probe = Probe.load(tmp_path / "probe.json")
    assert (probe.embedder, len(probe.weights)) == (Config().embedder.model, 768)


def test_a_table_reads_like_the_folders(folders):
    rows = ["My ratings", "", "Image;Rating", "Love\\blue.jpg;nope", "Love/red.PNG; LOVE", "nope/blue.jpg;Nope"]
    rows += ["nope/red.PNG;nope", "Love/blue.jpg;love", "unrated.png;", ";"]
    (folders / "r.csv").write_text("\r\n".join(rows), encoding="utf-8-sig")
    assert read_rated([folders / "r.csv"]) == read_rated([folders])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("picture,rating\nLove/red.PNG,great", "line 2: the rating 'great' is not love"),
        ("picture,rating\nLove/red.PNG,love\ngone.png,love", "line 3: no picture at 'gone.png'"),
        ("picture,score\nLove/red.PNG,1", "expected the columns picture and rating"),
        ("picture,rating\nLove/red.PNG,love", "too few ratings: all 1 are love"),
        ("", "no rated pictures"),
    ],
)
def test_a_bad_table_is_refused_with_its_line(tmp_path, folders, table, message):
    (folders / "r.csv").write_text(table)
    with pytest.raises(InputError, match=message):
        fit(tmp_path, folders / "r.csv")
    assert not (tmp_path / "probe.json").exists()


def test_a_file_that_cannot_be_used_is_named_and_the_rest_are_fitted(tmp_path, folders, caplog):
    whole = json.loads(fit(tmp_path, folders, "--json"))["counts"]
    (folders / "nope/sign.svg").write_text('<svg viewBox="0 0 9 9"><text y="5">Open</text></svg>')
    (folders / "nope/torn.png").write_bytes(png(0)[:50])
    assert json.loads(fit(tmp_path, folders, "--json"))["counts"] == whole
    assert "sign.svg" in caplog.text and "torn.png" in caplog.text


def test_other_mistakes_are_named(tmp_path, folders):
    RunWriter(tmp_path / "run")
    with pytest.raises(InputError, match="has no ratings yet"):
        fit(tmp_path, tmp_path / "run")
    with pytest.raises(InputError, match="folders named love, okay and nope"):
        fit(tmp_path, folders / "nope")
    shutil.copy(folders / "nope" / "red.PNG", tmp_path / "probe.json")
    with pytest.raises(InputError, match="exists and is not a probe"):
        fit(tmp_path, folders)
