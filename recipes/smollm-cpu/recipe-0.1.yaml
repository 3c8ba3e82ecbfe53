# The values that recipe.yaml had in Limner 0.1. A run started then resumes with them, as its checkpoints need.
steps: 32
max_response_tokens: 232
temperature: 1.0
trl:
  warm_start: {write: ./sketches-0.1.py:sketch, steps: 128}
  args: {top_entropy_quantile: 1.0}
