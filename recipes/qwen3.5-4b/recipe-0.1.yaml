# The values that recipe.yaml had in Limner 0.1. A run started then resumes with them, as its checkpoints need.
updates: 1
max_response_tokens: 3072
openrlhf:
  args:
    ds.zero_stage: 3
slime:
  args:
    max-tokens-per-gpu: 8192
