# Never run on GPUs: the hosts' parsers accept these flags, and memory use is estimated.
version: 1
description: Qwen3.5-4B learns to paint eyes
model: Qwen/Qwen3.5-4B
tasks: [eye]

steps: 300
prompts: 8
samples: 8
# The public run that taught this model to paint eyes made 8 updates of 8 samples a step, and allowed 6,144 tokens.
updates: 8
max_prompt_tokens: 3072
max_response_tokens: 6144
temperature: 1.0
# The learning rate is 1e-6, or 1e-5 for LoRA.
save_every: 10

openrlhf:
  hardware: one node of 8 x H100 80 GB
  gpus: 8
  args:
    ds.zero_stage: 2 # Stage 3 would hang if only some rows had images.
    actor.gradient_checkpointing_enable: true
    actor.freeze_visual_encoder: true
    actor.adam.betas: [0.9, 0.98]
    actor.adam.weight_decay: 0.1
    actor.eps_clip_low_high: [0.2, 0.28]
    vllm.tensor_parallel_size: 1
    vllm.gpu_memory_utilization: 0.6
  image_args:
    ds.attn_implementation: sdpa

slime:
  hardware: one node of 8 x H100 80 GB
  gpus: 8
  args:
    # The model's shape.
    spec: [slime_plugins.models.qwen3_5, get_qwen3_5_spec]
    num-layers: 32
    hidden-size: 2560
    ffn-hidden-size: 9216
    num-attention-heads: 16
    group-query-attention: true
    num-query-groups: 4
    kv-channels: 256
    vocab-size: 248320
    swiglu: true
    disable-bias-linear: true
    use-gated-attention: true
    attention-output-gate: true
    normalization: RMSNorm
    norm-epsilon: 1.0e-6
    qk-layernorm: true
    apply-layernorm-1p: true
    position-embedding-type: rope
    rotary-percent: 0.25
    rotary-base: 10000000
    # The loss and the optimiser.
    eps-clip: 0.2
    eps-clip-high: 0.28
    optimizer: adam
    adam-beta1: 0.9
    adam-beta2: 0.98
    weight-decay: 0.1
    attention-dropout: 0.0
    hidden-dropout: 0.0
    accumulate-allreduce-grads-in-fp32: true
    attention-softmax-in-fp32: true
    # Memory and speed.
    tensor-model-parallel-size: 1
    attention-backend: flash
    recompute-granularity: full
    recompute-method: uniform
    recompute-num-layers: 1
    use-dynamic-batch-size: true
    max-tokens-per-gpu: 9216 # The longest prompt and its answer.
    balance-data: true
    rollout-num-gpus-per-engine: 1
    sglang-mem-fraction-static: 0.75
  image_args:
    # The other spec builds the language model alone.
    spec: [slime_plugins.models.qwen3_5_vl, get_qwen3_5_vl_model_provider]
    freeze-params-name-list: [visual]

trl:
  hardware: one H100 80 GB, with LoRA
  gpus: 1
  args:
    use_vllm: true
    use_peft: true
    lora_r: 32
    lora_alpha: 32
    lora_dropout: 0.0
    epsilon_high: 0.28

verl:
  hardware: one node of 8 x H100 80 GB
  gpus: 8
  args:
    actor_rollout_ref.actor.strategy: fsdp2
    actor_rollout_ref.actor.fsdp_config.use_torch_compile: false
    actor_rollout_ref.actor.entropy_from_logits_with_chunking: true
    actor_rollout_ref.actor.optim.betas: [0.9, 0.98]
    actor_rollout_ref.actor.optim.weight_decay: 0.1
    actor_rollout_ref.actor.clip_ratio_high: 0.28
    actor_rollout_ref.rollout.gpu_memory_utilization: 0.6
    # These two are as in verl's own Qwen3.5 script.
    actor_rollout_ref.rollout.enable_prefix_caching: false
    actor_rollout_ref.rollout.checkpoint_engine.update_weights_bucket_megabytes: 6144
