# A trial of the whole path on your own captions: --data captions.txt. The model is far too small to learn to draw.
version: 1
extends: smollm-cpu
description: SmolLM2-135M doodles captions in SVG, with no GPU
tasks: [draw]
# The system prompt is cut, as the warm start teaches the format.
reward: {task: draw, tasks: {draw: {system: Draw in SVG.}}}

steps: 8
prompts: 2
max_response_tokens: 128
temperature: 1.0
save_every: 4

trl:
  warm_start: {write: ./doodles.py:doodle, steps: 48}
  args: {top_entropy_quantile: 1.0}
