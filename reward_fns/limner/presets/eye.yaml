# The eye reward with no judge: gates, style and taste. It is also the default.
task: eye
