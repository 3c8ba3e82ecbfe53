# Draw what a caption says, with no judge: subject, colour, other attributes and effort.
task: draw
