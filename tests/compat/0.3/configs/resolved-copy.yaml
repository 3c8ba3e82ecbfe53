version: 3
task: copy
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
  copy:
    medium: svg
    floor: 0.05
    gated: 0.02
    repair_cost: 0.02
    partial_cost: 0.1
    max_aspect: 3.0
    references: null
    likeness: embedder
    system: 'You copy pictures by writing p5.js sketches. Reply with one ```javascript
      block that defines setup() and nothing else.

      Begin with createCanvas(512, 512, WEBGL), brush.load() and background(colour).
      The origin is the centre of the canvas: x and y run from -256 to 256, and y
      grows downwards. Stretch the picture to fill the canvas.

      Work from the back to the front and from large shapes to small ones. Write colours
      as "#rrggbb". Use only these calls:

      - flat shapes: noStroke(), fill(colour), rect(x, y, w, h), ellipse(x, y, w,
      h), triangle(x1, y1, x2, y2, x3, y3), beginShape(), vertex(x, y), endShape(CLOSE)

      - drawn lines: brush.set("pen", colour, weight), brush.line(x1, y1, x2, y2),
      brush.spline([[x, y], ...], 0.5)

      Text and loaded images are not drawn.'
    instruction: Paint a copy of this picture.
    terms:
      resemblance:
        weight: 0.3
        condition: 0.0
        references: null
      detail:
        weight: 0.35
        condition: 0.0
        references: null
      structure:
        weight: 0.15
        condition: 0.0
        references: null
      colour:
        weight: 0.15
        condition: 0.0
        references: null
      position:
        weight: 0.05
        condition: 0.0
        references: null
