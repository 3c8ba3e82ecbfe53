version: 3
task: draw
render:
  seed: 0
  workers: null
  browser: null
  driver: pipe
  sandbox: true
  cpu_seconds: 7.0
  memory_mb: 1024
  svg_cpu_seconds: 3.0
  engine: auto
  webgl_cpu_seconds: 120.0
  steps: 50000000
  frames: 120
embedder:
  backend: transformers
  model: google/siglip2-base-patch16-224
  revision: 75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2
  pretrained: null
  device: cpu
  precision: auto
  threads: null
  batch_size: null
judge:
  key_env: LIMNER_JUDGE_KEY
  concurrency: 32
  timeout_seconds: 120.0
  retries: 4
  backoff_seconds: 0.5
  patience_seconds: 120.0
  model: null
  logprobs: true
  votes: 3
  temperature: 0.7
  max_tokens: 16
  image_size: 1280
  extra_body: {}
  url: null
failures:
  retries: 1
  term_seconds: 900.0
  window: 128
  max_unscored: 0.25
rollout:
  group_size: 8
  groups_per_step: 8
variety:
  weight: 0.0
  alike_from: 0.9
episode: null
tasks:
  draw:
    examples: /srv/project/configs/../icons
    terms:
      ink:
        weight: 0.0
        condition: 0.0
        reject_below: 0.001
        clear_at: 0.03
      coverage:
        weight: 0.0
        condition: 0.0
        reject_below: 0.02
        clear_at: 0.15
      noise:
        weight: 0.0
        condition: 0.0
        reject_below: 0.25
        clear_at: 0.65
      lettering:
        weight: 0.0
        condition: 0.6
        allowed_patches: 3.0
        rejected_patches: 12.0
      subject:
        weight: 0.3
        condition: 0.75
      craft:
        weight: 0.5
        condition: 0.0
        examples: /srv/project/configs/../icons
      count:
        weight: 0.0
        condition: 0.7
      colour:
        weight: 0.0
        condition: 0.7
      place:
        weight: 0.0
        condition: 0.7
      attributes:
        weight: 0.0
        condition: 0.3
        allowance: 0.005
        scale: 0.01
      clean:
        weight: 0.0
        condition: 0.25
      requirements:
        weight: 0.0
        condition: 1.0
        requirements:
          gradients: null
          palette: null
          max_colours: null
          stroke_width: null
          max_bytes: null
          view_box: null
          sentences: []
        question: 'Is this true of the picture: {}?'
      look:
        weight: 0.1
        condition: 0.6
        examples: /srv/project/configs/../icons
      style:
        weight: 0.2
        condition: 0.7
        examples: /srv/project/configs/../icons
    floor: 0.05
    gated: 0.02
    repair_cost: 0.02
    partial_cost: 0.1
    max_aspect: 3.0
    medium: svg
    system: null
    instruction: Draw {caption}.
    probe: null
    requirements:
      gradients: null
      palette: null
      max_colours: null
      stroke_width: null
      max_bytes: null
      view_box: null
      sentences: []
