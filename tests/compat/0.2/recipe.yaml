version: 1
description: Two steps on a text task
model: ./model
tasks: [./rows.csv]
reward: {version: 2, task: phrase}
steps: 2
prompts: 2
samples: 2
updates: 2
max_response_tokens: 4
save_every: 1
learning_rate: 0.01
trl:
  processor: {do_image_splitting: false}
