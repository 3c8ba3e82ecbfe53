# The first release's eye reward with a judge. Give its address in LIMNER_JUDGE_URL, or as `judge: {url: ...}`.
preset: eye-v1
tasks:
  eye:
    terms:
      taste: {weight: 0.25}
      style: {weight: 0.35}
      framing: {weight: 0.025}
      subject: {weight: 0.025}
      # Its answers saturate as the policy improves, so its caps do most of the work.
      anatomy: {use: limner.terms.anatomy:Anatomy, weight: 0.05}
      lash_fan: {use: limner.terms.lash_fan:LashFan, weight: 0.05}
      graded: {use: limner.terms.graded:Graded, weight: 0.15, references: ./references}
      pairwise: {use: limner.terms.pairwise:Pairwise, weight: 0.1, references: ./references, count: 1}
