# Draw what a caption says, with no judge: the caption as a whole, what it states outright, and craft.
task: draw
