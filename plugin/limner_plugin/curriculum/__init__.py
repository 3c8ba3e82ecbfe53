"""The rules that end a stage of a curriculum, and the record of steps that they are applied to."""
