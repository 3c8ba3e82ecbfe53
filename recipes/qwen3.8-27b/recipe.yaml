# Never run on GPUs: the hosts' parsers accept these flags, and memory use is estimated.
version: 1
extends: qwen3.5-4b
description: Qwen3.8-27B learns to paint eyes
model: Qwen/Qwen3.8-27B
updates: 1
max_response_tokens: 3072

openrlhf:
  hardware: one node of 8 x H100 80 GB, with 1 TB of RAM for the optimiser
  args:
    ds.zero_stage: 3
    ds.adam_offload: true
    actor.eps_clip_low_high: [0.2, 0.2]
    vllm.tensor_parallel_size: 4
    vllm.gpu_memory_utilization: 0.5
    ckpt.max_num: 2

slime:
  hardware: four nodes of 8 x H100 80 GB, with a shared disk
  nodes: 4
  args:
    num-layers: 64
    hidden-size: 5120
    ffn-hidden-size: 17408
    num-attention-heads: 24
    untie-embeddings-and-output-weights: true
    eps-clip-high: 0.2
    # A prompt and its answer fit in one GPU's batch, so there is no context parallelism.
    tensor-model-parallel-size: 4
    max-tokens-per-gpu: 8192
    sequence-parallel: true
    pipeline-model-parallel-size: 2
    decoder-last-pipeline-num-layers: 30
    optimizer-cpu-offload: true
    overlap-cpu-optimizer-d2h-h2d: true
    use-precision-aware-optimizer: true
    rollout-num-gpus-per-engine: 2

trl: null

verl:
  hardware: one node of 8 x H100 80 GB, with 1 TB of RAM for the optimiser
  args:
    actor_rollout_ref.actor.clip_ratio_high: 0.2
    actor_rollout_ref.actor.fsdp_config.offload_policy: true
    actor_rollout_ref.actor.fsdp_config.param_offload: true
    actor_rollout_ref.actor.fsdp_config.optimizer_offload: true
    actor_rollout_ref.rollout.tensor_model_parallel_size: 4
