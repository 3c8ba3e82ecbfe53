# A baseline: one cosine between the picture and its caption, and nothing else.
task: draw
tasks:
  draw:
    floor: 0
    terms:
      cosine: {use: cosine, weight: 1}
      ink: null
      coverage: null
      noise: null
      plain_shape: null
      lettering: null
      subject: null
      craft: null
      count: null
      colour: null
      place: null
      things: null
      background: null
      palette: null
      clean: null
