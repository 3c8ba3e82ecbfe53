"""Parses commands with the real parsers of slime, Megatron and SGLang, which must all be importable.

Reads a JSON list of argument lists, and writes for each the values and the words that no parser took. It is a process
of its own because Megatron and SGLang patch torch and transformers.
"""

import argparse
import json
import os
import sys
from pathlib import Path

from megatron.training.arguments import add_megatron_arguments
from slime.backends.sglang_utils.arguments import add_sglang_arguments
from slime.utils.arguments import _pre_parse_mode, get_slime_extra_args_provider, slime_validate_args

parser = add_megatron_arguments(argparse.ArgumentParser(allow_abbrev=False))
patch = Path(os.environ["SLIME_DIR"], "docker/patch/latest/megatron.patch").read_text()
if "--use-gated-attention" not in parser._option_string_actions and "('--use-gated-attention'" in patch:
    parser.add_argument("--use-gated-attention", action="store_true")  # slime's image patches it into Megatron.
parser = get_slime_extra_args_provider()(parser)
sglang = add_sglang_arguments(argparse.ArgumentParser(add_help=False, allow_abbrev=False))

results = []
for argv in json.load(sys.stdin):
    args, rest = parser.parse_known_args(argv)
    args, left_over = sglang.parse_known_args(rest, args)
    vars(args).update(vars(_pre_parse_mode()))
    slime_validate_args(args)
    results.append([vars(args), left_over])
print("\n" + json.dumps(results, default=str))
