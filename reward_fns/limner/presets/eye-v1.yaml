# The first release's eye reward. It pays for style and taste, and not for the pose, the iris colour or craft.
version: 1
task: eye
