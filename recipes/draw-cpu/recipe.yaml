version: 1
extends: smollm-cpu
description: SmolLM2-135M learns to colour and place two things as a caption asks, with no GPU
tasks: [./scenes.txt]
# The system prompt is cut, as the warm start teaches the format.
reward: {task: draw, tasks: {draw: {system: Draw in SVG.}}}

steps: 26
max_response_tokens: 176
temperature: 0.8
save_every: 4
warm_start: {write: ./doodles.py:doodle, steps: 100, batch_size: 2}

trl:
  args: {beta: 0.04}
