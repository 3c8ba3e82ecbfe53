# Never run on GPUs: the hosts' parsers accept these flags, and memory use is estimated.
# For your own captions: --data captions.txt. For p5.js in place of SVG: --set reward.tasks.draw.medium=p5
version: 1
extends: qwen3.5-4b
description: Qwen3.5-4B learns to draw what a caption says, in SVG
tasks: [draw]
reward: {task: draw}
