version: 3
task: draw
tasks:
  draw:
    examples: ../icons
    terms:
      look: {weight: 0.1, condition: 0.6}
      style: {weight: 0.2, condition: 0.7}
      craft: {weight: 0.5}
