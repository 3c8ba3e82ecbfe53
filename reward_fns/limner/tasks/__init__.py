"""Built-in tasks. The task `NAME` is the one `Task` subclass defined in the module `NAME` here."""
