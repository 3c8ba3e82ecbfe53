# Never run on GPUs: the hosts' parsers accept these flags, and memory use is estimated.
# For another task: --data copy, or --data captions.csv
version: 1
extends: qwen3.5-4b
description: Qwen3.5-4B learns to look at the eye that it painted, and to paint it better
reward:
  episode: {turns: 2}

# Two replies of 6,144 tokens, a prompt of 3,072 and the feedback make 16,128.
max_feedback_tokens: 768 # The picture is 256 of them.
max_context_tokens: 16384

slime:
  args:
    max-tokens-per-gpu: 16384
