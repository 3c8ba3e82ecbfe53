"""The vision-aware dataset loader. The names listed here are public."""

from limner_plugin.data.export import Prepared, prepare
from limner_plugin.data.rows import Source

__all__ = ["Prepared", "Source", "prepare"]
