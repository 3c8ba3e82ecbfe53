version: 1
description: SmolLM2-135M learns to paint eyes, with no GPU
model: HuggingFaceTB/SmolLM2-135M-Instruct
tasks: [eye]
# The system prompt is cut, as the warm start teaches the format.
reward: {tasks: {eye: {system: Paint with p5.js.}}}

steps: 32
prompts: 8  # So that a step sees most of the styles.
samples: 4
max_prompt_tokens: 128
max_response_tokens: 376
temperature: 0.7  # At 1.0, slips in the code drown out the choices that the reward is meant to teach.
learning_rate: 9.0e-5
save_every: 2
warm_start: {write: ./sketches.py:sketch, steps: 240, batch_size: 2, learning_rate: 6.0e-4}

openrlhf: null
verl: null
trl:
  hardware: 2 cores and 10 GB of memory
  train_layers: 12
  prepare_trainer: ./cpu_speed.py:prepare
  # Keeps freed tensors in the process, instead of paying for their pages again in every layer.
  env: {MALLOC_MMAP_MAX_: 0, MALLOC_TRIM_THRESHOLD_: 17179869184, MALLOC_TOP_PAD_: 268435456}
  args:
    # The KL term slows the loss of rare choices. The uncorrected estimator pulls hardest towards replies that the
    # policy is about to forget.
    beta: 0.08
    use_bias_correction_kl: false
    # Scaled within each group, the slight differences among wrong answers would teach as much as a right answer does.
    scale_rewards: batch
    # Over so few steps, the usual momentum keeps pushing on a choice long after its reward has turned.
    adam_beta1: 0.3
    # The last steps are small, so that no one batch decides the result.
    lr_scheduler_type: polynomial
    lr_scheduler_kwargs: '{"power": 0.5}'
    # A reply has three or four choices among its first 68 tokens. Only the least certain tokens are trained on.
    top_entropy_quantile: 0.1
    gradient_checkpointing: false
    per_device_train_batch_size: 8
