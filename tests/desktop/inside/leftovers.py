"""Everything that an add-on can leave behind in Blender, as data to compare."""

import gc
import sys
from types import FunctionType

import addon_utils
import bpy

EXTENSION = "bl_ext.user_default.behavior_addon"


def _modules():
    return [module for name, module in sys.modules.items() if name.startswith(EXTENSION)]


def _functions():
    own = (x for module in _modules() for x in vars(module).values() if isinstance(x, FunctionType))
    return {x for x in own if x.__module__.startswith(EXTENSION)}


def census():
    """Blender lists neither timers nor draw callbacks, but it holds a reference to each."""
    gc.collect()
    kinds = [getattr(bpy.types, name) for name in dir(bpy.types)]
    menus = (getattr(getattr(kind, "draw", None), "_draw_funcs", ()) for kind in kinds)
    handlers = (each for each in bpy.app.handlers if isinstance(each, list))
    config = bpy.context.window_manager.keyconfigs.addon
    holders = (bpy.types.Object, bpy.types.Scene, bpy.types.WindowManager, bpy.types.Key)
    return {
        "hooks": sorted(
            x.__name__ for each in (*menus, *handlers) for x in each if EXTENSION in x.__module__
        ),
        "timers": sorted(x.__name__ for x in _functions() if bpy.app.timers.is_registered(x)),
        "keys": sorted(
            x.idname
            for each in (config.keymaps if config else ())
            for x in each.keymap_items
            if x.idname.startswith("behavior.")
        ),
        "classes": sorted(
            f"{x.__name__}"
            for x in _subclasses(bpy.types.bpy_struct)
            if EXTENSION in x.__module__ and getattr(x, "is_registered", False)
        ),
        "properties": sorted(
            x.identifier
            for kind in holders
            for x in kind.bl_rna.properties
            if "behavior" in x.identifier
        ),
    }


def _subclasses(kind):
    for each in kind.__subclasses__():
        yield each
        yield from _subclasses(each)


def references():
    gc.collect()
    return {f"{x.__module__}.{x.__name__}": sys.getrefcount(x) for x in _functions()}


def disable():
    addon_utils.disable(EXTENSION, default_set=True, handle_error=_raise)


def enable(*, afresh=False):
    """`afresh` imports every module again, as updating the extension does."""
    for module in _modules() if afresh else ():
        del sys.modules[module.__name__]
    assert addon_utils.enable(EXTENSION, default_set=True, handle_error=_raise)


def _raise(error):
    raise error


def cycles(use, count=20):
    """Disable and enable, with `use()` in between. Both are generators, for a window's sake."""
    yield from use()
    whole = census()
    assert all(whole[name] for name in ("hooks", "classes", "properties")), whole
    held = None
    for at in range(count):
        disable()
        yield
        if at in (1, count - 5):
            before, held = held, references()
            grown = {x: n - before[x] for x, n in held.items() if before and n > before.get(x, n)}
            assert not grown, grown
        if at in (0, count - 1):
            assert not any((left := census()).values()), left
        enable(afresh=at == count - 2)
        if at == count - 4:
            bpy.utils.load_scripts(reload_scripts=True)
        yield from use()
    assert {**census(), "timers": whole["timers"]} == whole
