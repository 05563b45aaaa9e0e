"""Keep `bpy` away from the user's own Blender settings, and from the interpreter's exit."""

import os
import signal
import sys
import tempfile

import pytest

# bpy reads this when it is imported.
_RESOURCES = tempfile.TemporaryDirectory(prefix="behavior-tests-", ignore_cleanup_errors=True)
os.environ["BLENDER_USER_RESOURCES"] = _RESOURCES.name
_SESSION = pytest.StashKey[pytest.Session]()


@pytest.fixture
def ctrl_c():
    """Have SIGINT interrupt, which a process that was started in the background ignores."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def pytest_sessionfinish(session):
    # The session rather than its status, which other plugins may still change.
    session.config.stash[_SESSION] = session


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    """Once an add-on has been loaded, bpy 4.2 crashes and 4.5 hangs when the interpreter exits."""
    _RESOURCES.cleanup()
    if "bpy" in sys.modules and _SESSION in config.stash:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(config.stash[_SESSION].exitstatus)
