# Never run on GPUs: the hosts' parsers accept these flags, and memory use is estimated.
# For your own pictures: --set reward.tasks.copy.references=./pictures
version: 1
extends: qwen3.5-4b
description: Qwen3.5-4B learns to paint the picture that it is shown
tasks: [copy]
max_image_side: 512 # At most 256 tokens a picture.
