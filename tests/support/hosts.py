"""Running the hosts' own code on a CPU."""

import argparse
import importlib
import importlib.abc
import importlib.machinery
import importlib.util
import inspect
import os
import runpy
import sys
import types
from contextlib import contextmanager
from unittest import mock

import pytest

from limner import read_run

STAND_INS = ("vllm", "deepspeed", "flash_attn", "sglang", "sglang_router", "wandb")
"""The hosts import these, but need them only on a GPU or to report to a service."""

SLIME_DIR = os.environ.get("SLIME_DIR")
needs_slime = pytest.mark.skipif(not SLIME_DIR, reason="set SLIME_DIR to a slime checkout")
needs_openrlhf = pytest.mark.skipif(not importlib.util.find_spec("openrlhf"), reason="OpenRLHF is not installed")


class _Anything(type):
    """Its classes can be subclassed, built with any arguments and asked for any public attribute."""

    def __getattr__(cls, name):
        if name.startswith("_"):
            raise AttributeError(name)
        return _Anything(name, (), {"__init__": lambda self, *_, **fields: vars(self).update(fields)})


class _Module(types.ModuleType, metaclass=_Anything):
    def __getattr__(self, name):
        return _Anything.__getattr__(_Module, name)


class _Finder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name, path, target=None):
        if name.partition(".")[0] in STAND_INS:
            return importlib.machinery.ModuleSpec(name, self, is_package=True)
        return None

    def create_module(self, spec):
        return _Module(spec.name)

    def exec_module(self, module):
        pass


@contextmanager
def stand_ins():
    """Make `STAND_INS` and slime importable. On leaving, the hook, the stand-ins and changes to os.environ are gone."""
    # These remember whether deepspeed and flash_attn exist, so they must look before the hook does.
    for name in ("peft", "transformers.trainer"):
        importlib.import_module(name)
    finder = _Finder()
    sys.meta_path.append(finder)
    try:
        with mock.patch.dict(os.environ), mock.patch.object(sys, "path", sys.path + [SLIME_DIR] * bool(SLIME_DIR)):
            yield
    finally:
        sys.meta_path.remove(finder)
        for name in [name for name, module in sys.modules.items() if type(module) is _Module]:
            del sys.modules[name]


def host_module(name):
    """Import one of a host's modules, such as `openrlhf.trainer.ray.vllm_engine`."""
    with stand_ins():
        return importlib.import_module(name)


def openrlhf_args(argv):
    """What OpenRLHF's command line makes of `argv`, after its own checks. An unknown flag raises SystemExit."""

    class Parsed(Exception):
        pass

    def stop():
        caller = inspect.currentframe().f_back
        if caller.f_code.co_name == "train":
            raise Parsed(caller.f_locals["args"])
        return False

    with stand_ins(), mock.patch("ray.is_initialized", stop), mock.patch.object(sys, "argv", ["openrlhf", *argv]):
        try:
            runpy.run_module("openrlhf.cli.train_ppo_ray", run_name="__main__")
        except Parsed as parsed:
            return parsed.args[0]
    raise AssertionError("OpenRLHF did not reach train()")


def slime_args(argv):
    """slime's checked arguments, and what it leaves over: Megatron's flags, SGLang's, and typos."""
    with stand_ins(), mock.patch.object(sys, "argv", ["slime", *argv]):
        arguments = importlib.import_module("slime.utils.arguments")
        parser = arguments.get_slime_extra_args_provider()(argparse.ArgumentParser(allow_abbrev=False))
        args, left_over = parser.parse_known_args(argv)
        vars(args).update(vars(arguments._pre_parse_mode()))
        arguments.slime_validate_args(args)
    return args, left_over


VARIETY = {"variety": {"weight": 1, "alike_from": 0.99}}
REPEATING = ["0.9 red", "0.9 red", "0.88 blue", "0.5 gold"]
"""Replies to the task `swatch`. Under VARIETY, the third overtakes the two that are the same."""


def assert_varied(paid, run):
    """`paid` is the rewards or advantages of REPEATING, in its order."""
    assert paid[3] < paid[0] == pytest.approx(paid[1]) and paid[1] < paid[2]
    assert sorted(record.score.reward > record.after_variety for record in read_run(run)) == [False, False, True, True]
