version: 1
task: phrase
tasks:
  phrase: {}
