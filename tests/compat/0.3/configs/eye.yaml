version: 3
preset: eye
render: {seed: 7}
tasks:
  eye:
    terms:
      style: {condition: 0.5}
      extra_ink: {use: ink, weight: 0.1}
