# The eye reward with no judge: gates, style and taste. It is also the default.
version: 1
task: eye
