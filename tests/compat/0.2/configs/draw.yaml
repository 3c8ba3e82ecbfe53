version: 2
task: draw
episode: {turns: 2, weights: [1, 2]}
tasks:
  draw:
    terms:
      effort: {weight: 0.2}
      subject: {weight: 0.4, clear_at: 0.08}
      attributes: null
      lettering: {clear_at: 0.02}
      second_colour: {use: limner.terms.caption_attributes:CaptionColour, weight: 0.1}
