version: 3
preset: draw-cosine
tasks:
  draw:
    terms:
      cosine: {weight: 2}
