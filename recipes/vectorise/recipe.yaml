# Never run on GPUs: the hosts' parsers accept these flags, and memory use is estimated.
# For your own pictures: --data logos/. Any SVG files among them also give a warm start.
version: 1
extends: copy
description: Qwen3.5-4B learns to turn a picture into a short SVG
reward: {task: copy, tasks: {copy: {medium: svg}}}
