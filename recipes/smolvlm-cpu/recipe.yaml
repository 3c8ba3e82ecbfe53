version: 1
description: SmolVLM-256M is trained to correct a colour by looking, with no GPU
model: HuggingFaceTB/SmolVLM-256M-Instruct
tasks: [patch]
reward:
  task: patch
  tasks: {patch: {use: ./patch.py:Patch}}
  episode: {turns: 2, picture_size: 64}

steps: 48
prompts: 4
samples: 4
max_prompt_tokens: 32
max_response_tokens: 3
max_feedback_tokens: 64
temperature: 1.0
learning_rate: 2.5e-4
save_every: 48
warm_start: {write: ./patch.py:any_paint, steps: 12, batch_size: 8, learning_rate: 1.0e-4}

openrlhf: null
verl: null
trl:
  hardware: one core and 6 GB of memory
  # A picture of 64 pixels is one token. At the model's usual 512, it would cost more than all the rest.
  processor: {do_image_splitting: false, image_seq_len: 1, size: {longest_edge: 64}, max_image_size: {longest_edge: 64}}
  # The warm start trains the top layers. GRPO trains the layer that turns a picture into its token, since the model
  # cannot tell colours apart at this size.
  train_layers: 12
  train_modules: [connector]
  # Keeps freed tensors in the process, instead of paying for their pages again in every layer.
  env: {MALLOC_MMAP_MAX_: 0, MALLOC_TRIM_THRESHOLD_: 17179869184, MALLOC_TOP_PAD_: 268435456}
  args:
    adam_beta1: 0.5
    scale_rewards: group
    lr_scheduler_type: linear
    gradient_checkpointing: false
    per_device_train_batch_size: 16
