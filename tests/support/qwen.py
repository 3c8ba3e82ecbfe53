"""Qwen3.5's real architecture, processor and chat template, with a few random weights. Nothing is downloaded.

The vocabulary is the 256 bytes, Qwen's special tokens, and 768 tokens that each spell a whole sketch. So the random
model answers with sketches that really render, and their rewards differ.
"""

from functools import cache
from importlib.resources import files

SPECIAL = ("endoftext", "im_start", "im_end", "vision_start", "vision_end", "image_pad", "video_pad")
GEMMA_MARKS = ["<|channel>", "<channel|>"]
"""Gemma 4 puts its thinking between these special tokens. Qwen has no such ones, so tests borrow them."""
SKETCHES = [
    f"\n```js\nfunction setup() {{ createCanvas(64, 64, WEBGL); background({red}, {green}, 90); "
    "circle(0, 0, 9); }\n```\n"
    for red in range(256)
    for green in (60, 90, 120)
]


def qwen_processor():
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers
    from transformers import PreTrainedTokenizerFast, Qwen2VLImageProcessor, Qwen3VLProcessor, Qwen3VLVideoProcessor

    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    backend = Tokenizer(models.BPE({character: index for index, character in enumerate(alphabet)}, []))
    backend.pre_tokenizer, backend.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    backend.add_special_tokens([f"<|{name}|>" for name in SPECIAL] + GEMMA_MARKS)
    backend.add_tokens(["<think>", "</think>", *SKETCHES])
    template = files("trl").joinpath("chat_templates/qwen3_5_think.jinja").read_text()
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=backend, eos_token="<|im_end|>", pad_token="<|endoftext|>", chat_template=template
    )
    pictures = Qwen2VLImageProcessor(patch_size=16, size={"shortest_edge": 64 * 64, "longest_edge": 64 * 64})
    return Qwen3VLProcessor(pictures, tokenizer, Qwen3VLVideoProcessor(), chat_template=template)


def tiny_qwen(folder, **text_settings):
    """Saves a model with one linear-attention layer, one full-attention layer and a one-block vision tower."""
    import torch
    from transformers import Qwen3_5Config, Qwen3_5ForConditionalGeneration

    processor = qwen_processor()
    ids = {name: processor.tokenizer.convert_tokens_to_ids(f"<|{name}|>") for name in SPECIAL}
    rope = {"rope_type": "default", "rope_theta": 1e4, "partial_rotary_factor": 0.5, "mrope_section": [2, 1, 1]}
    text = {"vocab_size": len(processor.tokenizer), "hidden_size": 32, "intermediate_size": 32, "head_dim": 16}
    text |= {"num_hidden_layers": 2, "layer_types": ["linear_attention", "full_attention"]}
    text |= {"num_attention_heads": 2, "num_key_value_heads": 1, "rope_parameters": rope | {"mrope_interleaved": True}}
    text |= {f"linear_{part}_head_dim": 16 for part in ("key", "value")}
    text |= {f"linear_num_{part}_heads": 2 for part in ("key", "value")}
    text |= {"eos_token_id": ids["im_end"], "pad_token_id": ids["endoftext"]}
    vision = {"depth": 1, "hidden_size": 16, "intermediate_size": 16, "num_heads": 2, "out_hidden_size": 32}
    config = Qwen3_5Config(
        text_config=text | text_settings,
        vision_config=vision | {"num_position_embeddings": 16},
        image_token_id=ids["image_pad"],
        video_token_id=ids["video_pad"],
        vision_start_token_id=ids["vision_start"],
        vision_end_token_id=ids["vision_end"],
    )
    torch.manual_seed(0)
    model = Qwen3_5ForConditionalGeneration(config)
    # A trained model never writes these, and the vision tower fails on a stray one.
    model.generation_config.suppress_tokens = [ids[name] for name in SPECIAL if name != "im_end"]
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder


@cache
def _loaded(folder):
    from transformers import AutoModelForImageTextToText, AutoProcessor

    return AutoModelForImageTextToText.from_pretrained(folder), AutoProcessor.from_pretrained(folder)


def sample_tokens(folder, prompt_ids, images, limit):
    """Stands in for vLLM or SGLang: the model's own reply to a prompt's token ids."""
    import torch

    model, processor = _loaded(folder)
    ids = torch.tensor([prompt_ids])
    inputs = {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
    if images:
        marks = (ids == model.config.image_token_id).int()
        inputs |= {**processor.image_processor(images, return_tensors="pt"), "mm_token_type_ids": marks}
    return model.generate(**inputs, do_sample=True, top_k=0, max_new_tokens=limit)[0, len(prompt_ids) :].tolist()
