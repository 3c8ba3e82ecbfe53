version: 1
description: Two steps of drawing
model: ./model
tasks: [./captions.txt]
config: draw
reward:
  tasks:
    draw:
      terms:
        craft: {weight: 0.6}
        attributes: {allowance: 0.01}
steps: 2
prompts: 1
samples: 2
max_response_tokens: 4
save_every: 1
learning_rate: 0.01
trl:
  processor: {do_image_splitting: false}
