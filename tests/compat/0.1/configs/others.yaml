task: phrase
tasks:
  phrase: {floor: 0.1}
  keywords:
  copy:
    terms:
      structure: {weight: 0.5}
  watercolour:
    terms:
      taste: {weight: 0.4}
