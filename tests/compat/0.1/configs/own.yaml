task: butterfly
judge: {model: judge-model}
tasks:
  butterfly:
    use: ../my_task.py:Butterfly
    terms:
      symmetry: {min_contrast: 5}
      asked: {use: ../my_task.py:Asked, weight: 1}
      ink: {use: limner.terms.ink:Ink}
  swatch: {use: ../my_task.py:Swatch}
