"""Name the Linux packages that `bpy` needs.

This module imports nothing, so that the set-up script can load it before anything is installed.
"""

# Each library's package on Debian and on Fedora.
_PACKAGES = {
    "libEGL.so": ("libegl1", "mesa-libEGL"),
    "libGL.so": ("libgl1", "mesa-libGL"),
    "libgomp.so": ("libgomp1", "libgomp"),
    "libICE.so": ("libice6", "libICE"),
    "libOpenGL.so": ("libopengl0", "libglvnd-opengl"),
    "libSM.so": ("libsm6", "libSM"),
    "libX11.so": ("libx11-6", "libX11"),
    "libXext.so": ("libxext6", "libXext"),
    "libXfixes.so": ("libxfixes3", "libXfixes"),
    "libXi.so": ("libxi6", "libXi"),
    "libxkbcommon.so": ("libxkbcommon0", "libxkbcommon"),
    "libXrender.so": ("libxrender1", "libXrender"),
    "libXt.so": ("libxt6", "libXt"),
    "libXxf86vm.so": ("libxxf86vm1", "libXxf86vm"),
}


def explain_import_failure(error_text: str) -> str:
    """Why `import bpy` failed and how to mend it, given the error's text or its traceback."""
    reason = error_text.strip().rpartition("\n")[2] or "it stopped without a message"
    before, missing, _ = reason.partition(": cannot open shared object file")
    if not missing:
        if "No module named 'bpy'" in reason:
            return "Blender's module, bpy, is missing. On Python 3.11 or 3.13: pip install bpy"
        return f"Blender's module, bpy, could not be loaded: {reason}"
    library = before.rpartition(" ")[2]
    fault = f"Blender's module, bpy, needs the system library {library}"
    packages = _PACKAGES.get(library.partition(".so")[0] + ".so")
    if packages is None:
        return (
            f"{fault}. Install the package that holds it. To find that:\n"
            f"  Debian, Ubuntu: apt-file search {library}\n"
            f"  Fedora:         dnf provides '*/{library}'"
        )
    # The loader reports only the first library that it misses, so offer them all at once.
    debian, fedora = (" ".join(names) for names in zip(*_PACKAGES.values(), strict=True))
    return (
        f"{fault}, from the package {packages[0]} (Debian, Ubuntu) or {packages[1]} (Fedora). "
        "To install it and the others that bpy uses:\n"
        f"  Debian, Ubuntu: sudo apt-get install {debian}\n"
        f"  Fedora:         sudo dnf install {fedora}"
    )
