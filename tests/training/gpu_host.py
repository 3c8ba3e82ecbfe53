"""Stands in for slime's train.py: answers every prompt, has it scored, and leaves checkpoints as slime does."""

import argparse
import json
import os
import sys
from pathlib import Path

from limner_plugin.client import Client
from limner_plugin.hosts.samples import sample_of
from limner_plugin.hosts.scorers import scorer_for

parser = argparse.ArgumentParser(allow_abbrev=False)
for name in ("prompt-data", "save", "save-hf", "ref-load"):
    parser.add_argument(f"--{name}", type=Path)
for name in ("num-rollout", "rollout-batch-size", "crash-at"):
    parser.add_argument(f"--{name}", type=int)
parser.add_argument("--answers", nargs="+")
args, _ = parser.parse_known_args()

scorer = scorer_for()
assert isinstance(scorer, Client) and args.ref_load.is_dir()
assert os.environ["CUDA_VISIBLE_DEVICES"] == "1,2"  # Another program has GPU 0.
assert (Path.home() / "ray_bootstrap_config.yaml").is_file()  # Or Ray would ask which cloud it is on.
rows = [json.loads(line) for line in args.prompt_data.read_text().splitlines()]
marker = args.save / "latest_checkpointed_iteration.txt"
for step in range(int(marker.read_text()) + 1 if marker.exists() else 0, args.num_rollout):
    if step == args.crash_at:
        sys.exit(3)
    for row in rows[step * args.rollout_batch_size :][: args.rollout_batch_size]:
        fields = {"prompt": row["prompt"], "label": row["label"], "step": step}
        scorer.score_sync([sample_of({"completion": f"={answer}", **fields}) for answer in args.answers])
    for folder in (args.save / f"iter_{step:07d}", args.save_hf):
        folder.mkdir(parents=True, exist_ok=True)
    marker.write_text(str(step))
