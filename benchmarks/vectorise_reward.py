"""How often `copy` in SVG pays the less damaged of two copies more, beside pixel L2 and DINOv2's cosine.

    python benchmarks/vectorise_reward.py [--tuning] [--icons N]

The reward was tuned on the icons that --tuning picks. The others are by other artists, and of other subjects.
"""

import argparse
import base64
import io
import zlib
from collections import defaultdict
from itertools import combinations
from random import Random
from statistics import fmean, median

import numpy as np
from PIL import Image

import artists
from ladders import ladders
from limner import Picture, Pipeline, Sample
from limner.core.scorer import wait
from limner.files.images import on_ground
from limner.media.svg.clear import ClearSvg
from limner.tasks.copy.dino import DINOV2, Dino

TUNING, HELD_OUT = ("twemoji", "tabler"), ("openmoji", "fxemoji", "game-icons")
JUDGES = ("Limner", "pixel L2", "DINOv2")


def icons(is_tuning, count):
    """The first word of its name puts a subject on one side, whoever drew it."""
    names = TUNING if is_tuning else HELD_OUT
    for artist in names:
        first_words = {name: name.split("-")[0].encode() for name in artists.icon_set(artist)["icons"]}
        subjects = {word: name for name, word in first_words.items() if zlib.crc32(word) % 2 == is_tuning}
        for name in Random(0).sample(sorted(subjects.values()), count // len(names)):
            yield f"{artist}/{name}", artists.file_of(artist, name)


def label_of(image, kind="PNG"):
    image.save(file := io.BytesIO(), kind)
    return {"reference": f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"}


def cutout(pipeline, source):
    return wait(pipeline.tools.renderer.render(ClearSvg(), source)).details.image


def exact_rewards(pipeline, source):
    """What the source earns for pictures of itself, as people save them."""
    side = float(source.split('viewBox="0 0 ')[1].split()[0])
    boxes = {"4 to 1": f"{-1.5 * side} 0 {4 * side} {side}", "1 to 4": f"0 {-1.5 * side} {side} {4 * side}"}
    boxes["wide margins"] = f"{-1.5 * side} {-1.5 * side} {4 * side} {4 * side}"
    image = cutout(pipeline, source)
    cases = {
        "square": (source, label_of(image)),
        "48 pixels": (source, label_of(image.resize((48, 48), Image.Resampling.LANCZOS))),
        "JPEG": (source, label_of(on_ground(image, "white"), "JPEG")),
    }
    for name, box in boxes.items():
        reframed = source.replace('viewBox="0 0 ', f'viewBox="{box}" data-was="', 1)
        cases[name] = reframed, label_of(cutout(pipeline, reframed))
    scores = pipeline.score_sync([Sample(completion=reply, label=label) for reply, label in cases.values()])
    return {name: score.reward for name, score in zip(cases, scores, strict=True)}


def judged(pipeline, dino, reference, sources):
    """Each copy's pixels, and its value to each judge. The baselines see both pictures on white."""
    label, theirs = label_of(reference), Picture(on_ground(reference, "white"))
    found = {}
    for source in sources:
        sample = Sample(completion=source, label=label)
        drawing = wait(pipeline.draw(sample))
        reward = wait(pipeline.measure(sample, drawing)).reward
        image = drawing.picture.details.image if drawing.picture else Image.new("RGBA", reference.size)
        ours = Picture(on_ground(image, "white"))
        error = np.square(np.asarray(ours.image, np.float32) - theirs.image).mean()
        cosine = wait(dino.embedding(ours)) @ wait(dino.embedding(theirs)) if error else 1
        found[source] = np.asarray(ours.image), np.array([reward, -error, cosine])
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--icons", type=int, default=90)
    options = parser.parse_args()
    wins, exact, dino = defaultdict(list), defaultdict(list), Dino(DINOV2, "cpu")
    with Pipeline("vectorise") as pipeline:
        for name, source in icons(options.tuning, options.icons):
            reference = cutout(pipeline, source)
            rungs = ladders(source, reference, Random(name))
            found = judged(pipeline, dino, reference, {each for ladder in rungs.values() for each in ladder})
            for kind, ladder in rungs.items():
                for (pixels, better), (others, worse) in combinations(map(found.get, ladder), 2):
                    # Damage to a hidden part is none. A tie is half an error.
                    if kind == "bloated" or (np.abs(pixels.astype(int) - others) > 2).sum() > 30:
                        wins[kind].append((better > worse) + (better == worse) / 2)
            for case, reward in exact_rewards(pipeline, source).items():
                exact[case].append(reward)
    wins["all"] = [pair for pairs in wins.values() for pair in pairs]
    print(f"{'':12}{'pairs':>6}", *(f"{judge:>9}" for judge in JUDGES))
    for kind, pairs in wins.items():
        print(f"{kind:12}{len(pairs):6}", *(f"{share:9.1%}" for share in np.mean(pairs, axis=0)))
    for case, rewards in exact.items():
        enough = fmean(reward >= 0.9 for reward in rewards)
        print(f"exact, {case:13} median {median(rewards):.3f}, least {min(rewards):.3f}, {enough:.0%} earn 0.9")


if __name__ == "__main__":
    main()
