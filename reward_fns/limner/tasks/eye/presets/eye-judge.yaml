# The eye reward with a vision model as judge. Give its address in LIMNER_JUDGE_URL, or as `judge: {url: ...}`.
preset: eye
tasks:
  eye:
    # The prompts also ask for the two poses that only a judge can see.
    subjects:
      - a wide-open eye looking straight ahead
      - a calm eye glancing to the left
      - a wary eye glancing to the right
      - a hopeful eye gazing upwards
      - a sleepy eye under a heavy lid
      - a fierce, narrowed eye under a low brow
      - a sad eye with one tear on its lower lid
      - a smiling eye with long, sweeping lashes
    terms:
      framing: {weight: 0.04}
      subject: {weight: 0.04}
      parts: {weight: 0.1}
      craft: {weight: 0.16}
      taste: {weight: 0.14}
      # What `pose` cannot tell: smiling, sleepy against fierce, and whether a tear is well placed.
      mood: {use: mood, condition: 0.5}
      # Its answers saturate as the policy improves, so its caps do most of the work.
      anatomy: {use: anatomy, weight: 0.05}
      lash_fan: {use: lash_fan, weight: 0.07}
      graded: {use: graded, weight: 0.25, references: ./references}
      pairwise: {use: pairwise, weight: 0.15, references: ./references, count: 1}
