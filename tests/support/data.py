"""Small datasets and real processors for the loader's and the launcher's tests."""

import base64
import io
import json
from functools import cache
from pathlib import Path

from PIL import Image

SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"
SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
ONE_TILE = {"do_image_splitting": False}
GOLD = {"task": "phrase", "gold_phrase": "red"}


def png(colour, size=(32, 32)):
    buffer = io.BytesIO()
    Image.new("RGB", size, colour).save(buffer, "PNG")
    return buffer.getvalue()


def data_url(colour):
    return "data:image/png;base64," + base64.b64encode(png(colour)).decode()


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


@cache
def smolvlm():
    from transformers import AutoProcessor

    return AutoProcessor.from_pretrained(SMOLVLM, **ONE_TILE)


def qwen_tokenizer(template):
    """SmolLM2's tokenizer with one of the Qwen chat templates that TRL carries."""
    import trl
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(SMOLLM)
    tokenizer.chat_template = (Path(trl.__file__).parent / "chat_templates" / f"{template}.jinja").read_text()
    return tokenizer


def tiny_vision_model(folder):
    """SmolVLM's architecture, tokenizer and template with a few random weights, at 4 tokens an image."""
    import torch
    from transformers import AutoConfig, AutoModelForImageTextToText, AutoProcessor

    config = AutoConfig.from_pretrained(SMOLVLM)
    small = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
    config.text_config.update(small | {"num_key_value_heads": 1, "head_dim": 16})
    config.vision_config.update(small | {"image_size": 128})
    torch.manual_seed(0)
    AutoModelForImageTextToText.from_config(config, dtype=torch.float32).save_pretrained(folder)
    side = {"longest_edge": 128}
    processor = AutoProcessor.from_pretrained(SMOLVLM, size=side, max_image_size=side, **ONE_TILE)
    processor.image_seq_len = 4
    processor.save_pretrained(folder)
    return folder
