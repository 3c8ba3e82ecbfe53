version: 2
preset: eye
render: {driver: playwright, seed: 7}
tasks:
  eye:
    terms:
      style: {weight: 0.5}
      craft: {lowest_cap: 0.3}
      extra_ink: {use: limner.terms.ink:Ink}
