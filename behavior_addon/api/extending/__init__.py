"""Give the language sensors and actions of your own, under a prefix. Each also gets a node."""

from .actors import Actors, Target
from .adding import add, remove
from .declaring import Input, Vocabulary

__all__ = ["Actors", "Input", "Target", "Vocabulary", "add", "remove"]
