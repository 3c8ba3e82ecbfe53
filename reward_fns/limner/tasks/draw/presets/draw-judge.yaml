# The draw reward with a vision model as judge. Give its address in LIMNER_JUDGE_URL, or as `judge: {url: ...}`.
preset: draw
tasks:
  draw:
    terms:
      checklist: {use: checklist, condition: 0.7}
      description: {use: description, weight: 0.25}
