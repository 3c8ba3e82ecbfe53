task: draw
tasks:
  draw:
    terms:
      subject: {weight: 0.3}
      craft: {weight: 0.6}
      attributes: {condition: 0.4, allowance: 0.01}
      lettering: {allowed_patches: 4}
      plain_shape: null
