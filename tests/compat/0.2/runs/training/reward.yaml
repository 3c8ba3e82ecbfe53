version: 2
task: phrase
tasks:
  phrase: {}
rollout:
  group_size: 2
  groups_per_step: 2
