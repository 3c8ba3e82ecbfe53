"""A program that merges a LoRA adapter into the model under it. Its arguments are ADAPTER, BASE and OUT."""

import sys

from peft import PeftConfig, PeftModel
from trl.trainer.utils import create_model_from_path

from limner_plugin.generation import load_processor


def merge(adapter: str, base: str, out: str) -> None:
    """`base` gives the processor. The adapter names its own weights, which may be a warm start's."""
    under = PeftConfig.from_pretrained(adapter).base_model_name_or_path or base
    model = create_model_from_path(under, dtype="auto", device_map="cpu")
    PeftModel.from_pretrained(model, adapter).merge_and_unload().save_pretrained(out)
    load_processor(base, {}).save_pretrained(out)


if __name__ == "__main__":
    merge(*sys.argv[1:])
