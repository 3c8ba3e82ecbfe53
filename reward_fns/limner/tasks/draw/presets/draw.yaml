# Draw what a caption says, with no judge: the things, their count, colour, place and attributes, and craft.
task: draw
