"""How much memory an object holds, measured and not taken from its own accounts."""

import gc
import sys
from types import ModuleType

import numpy as np


def held_by(root):
    """Bytes. Classes, modules and their globals are left out; a view counts with its base."""
    seen = {id(vars(module)) for module in sys.modules.values() if isinstance(module, ModuleType)}
    pending, total = [root], 0
    while pending:
        each = pending.pop()
        if id(each) in seen or isinstance(each, type | ModuleType):
            continue
        seen.add(id(each))
        total += sys.getsizeof(each)
        pending += [each.base] if isinstance(each, np.ndarray) else gc.get_referents(each)
    return total
