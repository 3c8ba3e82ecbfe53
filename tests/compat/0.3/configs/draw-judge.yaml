version: 3
preset: draw-judge
tasks:
  draw:
    terms:
      checklist: {weight: 0.4, subject_question: "Is this {}?", attribute_question: "Of {caption}, is {} right?"}
      description: {weight: 0.2, request: "What is this?", pay: [0, 0.3, 0.6, 1]}
