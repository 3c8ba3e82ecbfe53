version: 3
preset: draw
tasks:
  draw:
    terms:
      plain_shape: null
      craft: null
      count: null
      place: null
      attributes: null
      clean: null
