"""Paint any subject in watercolour, with p5 2.x and p5.brush 2.x."""

from .brushwork import Brushwork
from .task import Painterly, Watercolour

__all__ = ["Brushwork", "Painterly", "Watercolour"]
