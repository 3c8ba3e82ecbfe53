# The eye reward with no judge: gates, anatomy, colour, pose, style, craft and taste. It is also the default.
task: eye
