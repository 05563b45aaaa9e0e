"""Blender's start-up script: install the zip, then run each scenario named on standard input."""

import faulthandler
import importlib
import os
import queue
import sys
import threading
import traceback
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))

import user

_FILES = sorted(Path(__file__).parent.glob("*scenarios.py"))
_SCENARIOS = {
    name: each for file in _FILES for name, each in vars(importlib.import_module(file.stem)).items()
}
_names = queue.Queue()


def _listen():
    for line in sys.stdin:
        _names.put(line.strip())
    os._exit(0)


def _serve():
    yield from user.turns()
    user.install(os.environ["EXTENSION_ZIP"])
    while True:
        while _names.empty():
            yield
        name = _names.get()
        try:
            yield from user.new_file()
            yield from _SCENARIOS[name]()
        except Exception:  # noqa: BLE001 (the test fails on the traceback)
            traceback.print_exc()
        print(f"\nEnd of {name}", flush=True)


def _step():
    try:
        next(_steps)
    except Exception:  # noqa: BLE001 (the test fails on the traceback)
        traceback.print_exc()
        os._exit(1)
    return 0.005


faulthandler.enable()  # Blender's own report of a crash has no Python stack
_steps = _serve()
threading.Thread(target=_listen, daemon=True).start()
bpy.app.timers.register(_step, persistent=True)
