"""Built-in tasks. The task `NAME` is the one `Task` subclass that the module or package `NAME` defines.

A package may also hold `terms/` and `presets/`, which a config can then name.
"""

DEFAULT_TASK = "eye"
"""The task of a config that names none."""
CAPTION_TASK = "draw"
"""The task of a caption, and of a source file that its own task cannot draw."""
PICTURE_TASK = "copy"
"""The task of a picture that comes with no words."""
