version: 3
task: draw
variety: {weight: 0.5, alike_from: 0.85}
tasks:
  draw:
    floor: 0.1
    instruction: "Please draw {caption}."
    requirements: [{gradients: false, max_colours: 6}]
    terms:
      ink: {weight: 0.01, reject_below: 0.002, clear_at: 0.04}
      coverage: {weight: 0.02, reject_below: 0.03, clear_at: 0.2}
      noise: {weight: 0.03, reject_below: 0.2, clear_at: 0.6}
      plain_shape: {weight: 0.04, condition: 0.1}
      lettering: {weight: 0.05, condition: 0.5, allowed_patches: 4, rejected_patches: 14}
      subject: {weight: 0.3, condition: 0.6}
      craft: {weight: 0.6, condition: 0.1}
      count: {weight: 0.06, condition: 0.8}
      colour: {weight: 0.07, condition: 0.9}
      place: {weight: 0.08, condition: 0.5}
      attributes: {weight: 0.09, condition: 0.4, allowance: 0.01, scale: 0.02}
      clean: {weight: 0.11, condition: 0.2}
      requirements: {weight: 0.12, condition: 0.9, question: "Does this hold: {}?"}
