version: 1
preset: eye
render: {engine: fast, seed: 7, workers: 1, cpu_seconds: 30, frames: 60}
embedder: {device: cpu}
failures: {retries: 2, window: 64, max_unscored: 0.5}
tasks:
  eye:
    floor: 0.1
    gated: 0.05
    terms:
      framing: null
      style: {weight: 0.6}
      taste: {weight: 0.3, probe: ../probe.json}
