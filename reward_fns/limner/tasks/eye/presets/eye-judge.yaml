# The eye reward with a vision model as judge. Give its address in LIMNER_JUDGE_URL, or as `judge: {url: ...}`.
preset: eye
tasks:
  eye:
    terms:
      framing: {weight: 0.01}
      subject: {weight: 0.01}
      parts: {weight: 0.02}
      colour: {weight: 0.12}
      pose: {weight: 0.14}
      style: {weight: 0.28}
      craft: {weight: 0.06}
      taste: {weight: 0.05}
      # What `pose` cannot tell: smiling, sleepy against fierce, and whether a tear is well placed.
      mood: {use: mood, weight: 0.1}
      # Its answers saturate as the policy improves, so its caps do most of the work.
      anatomy: {use: anatomy, weight: 0.02}
      lash_fan: {use: lash_fan, weight: 0.03}
      graded: {use: graded, weight: 0.1, references: ./references}
      pairwise: {use: pairwise, weight: 0.06, references: ./references, count: 1}
