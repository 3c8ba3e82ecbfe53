preset: eye-judge
judge: {model: judge-model, votes: 3}
tasks:
  eye:
    terms:
      graded: {weight: 0.2}
      pairwise: null
