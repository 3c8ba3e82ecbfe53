version: 1
extends: smollm-cpu
description: SmolLM2-135M learns to colour and place two things as a caption asks, with no GPU
tasks: [./scenes.csv]  # Each scene is worded once, so no held-out one is trained on in other words.
# The system prompt is cut, as the warm start teaches the format.
reward: {task: draw, tasks: {draw: {system: Draw in SVG.}}}

steps: 40
max_response_tokens: 184
warm_start: {write: ./doodles.py:doodle, steps: 240, batch_size: 2}
