"""Runs slime's own `parse_args`, with the real parsers and checks of Megatron and SGLang, which must be importable.

Reads a JSON list of argument lists, and writes for each the values and the words that no parser took. It is a process
of its own because Megatron and SGLang patch torch and transformers.
"""

import argparse
import json
import os
import sys
from pathlib import Path
from unittest import mock

import transformers
from megatron.training.arguments import add_megatron_arguments

sys.modules["wandb"] = mock.MagicMock(__spec__=transformers.__spec__)

from slime.backends.sglang_utils.arguments import add_sglang_arguments  # noqa: E402
from slime.utils.arguments import get_slime_extra_args_provider, parse_args  # noqa: E402


def patched_in(parser):
    """slime's image patches this flag into Megatron."""
    patch = Path(os.environ["SLIME_DIR"], "docker/patch/latest/megatron.patch").read_text()
    if "--use-gated-attention" not in parser._option_string_actions and "('--use-gated-attention'" in patch:
        parser.add_argument("--use-gated-attention", action="store_true")
    return parser


trainer = get_slime_extra_args_provider(patched_in)(add_megatron_arguments(argparse.ArgumentParser(allow_abbrev=False)))
engine = add_sglang_arguments(argparse.ArgumentParser(add_help=False, allow_abbrev=False))
results = []
for argv in json.load(sys.stdin):
    left_over = engine.parse_known_args(trainer.parse_known_args(argv)[1])[1]
    sys.argv[1:] = argv
    # Standing in for the model's config file, and for an H100.
    with (
        mock.patch.object(transformers.AutoConfig, "from_pretrained", return_value=argparse.Namespace(rope_theta=None)),
        mock.patch("torch.cuda.get_device_properties", return_value=argparse.Namespace(major=9)),
    ):
        results.append([vars(parse_args(patched_in)), left_over])
print("\n" + json.dumps(results, default=str))
