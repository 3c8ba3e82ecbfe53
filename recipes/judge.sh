#!/bin/sh
# Serves Qwen3.8-27B as the judge, on one H100 80 GB that the trainer does not use. Never run on GPUs.
# Further arguments go to vLLM. To serve other machines, set LIMNER_JUDGE_KEY and add --host ADDRESS.
[ -z "$LIMNER_JUDGE_KEY" ] || export VLLM_API_KEY="$LIMNER_JUDGE_KEY"
exec vllm serve Qwen/Qwen3.8-27B \
  --host 127.0.0.1 --port 8000 \
  --max-num-seqs 64 \
  --max-model-len 8192 \
  --limit-mm-per-prompt '{"image": 2, "video": 0}' \
  --enable-prefix-caching \
  "$@"
