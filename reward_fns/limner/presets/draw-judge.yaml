# The draw reward with a vision model as judge. Give its address in LIMNER_JUDGE_URL, or as `judge: {url: ...}`.
preset: draw
tasks:
  draw:
    terms:
      checklist: {use: limner.terms.checklist:Checklist, weight: 0.35}
      description: {use: limner.terms.description:Description, weight: 0.25}
