"""Blender's start-up script: install the zip, then run each scenario named on standard input."""

import faulthandler
import os
import queue
import sys
import threading
import traceback
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))

import character_scenarios
import check_scenarios
import crowd_scenarios
import editor_scenarios
import note_scenarios
import scenarios
import take_scenarios
import user
import why_scenarios

_SCENARIOS = vars(scenarios) | vars(editor_scenarios) | vars(character_scenarios)
_SCENARIOS |= vars(crowd_scenarios) | vars(take_scenarios)
_SCENARIOS |= vars(check_scenarios)
_SCENARIOS |= vars(why_scenarios)
_SCENARIOS |= vars(note_scenarios)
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
