"""A recording as text, to keep in a file. It is numpy's own format, with no pickles, in base 64."""

import base64
import io
import json
import zipfile
import zlib

import numpy as np

from ...model.problems import BehaviorError, Origin
from .note import Recording

MAX_BYTES = 8_000_000_000  # once unpacked
_FORMAT = 1
_COLUMN = "column "


def packed(recording: Recording) -> str:
    about = [_FORMAT, recording.actors, recording.first_tick, recording.dt, recording.clips]
    about.append(recording.seeds)
    arrays = {_COLUMN + name: track for name, track in recording.columns.items()}
    arrays |= {"about": np.frombuffer(json.dumps(about).encode(), np.uint8), "keys": recording.keys}
    np.savez_compressed(data := io.BytesIO(), **arrays)  # type: ignore[arg-type]
    return base64.b64encode(data.getvalue()).decode()


def unpacked(text: str, origin: Origin) -> Recording:
    try:
        with np.load(io.BytesIO(base64.b64decode(text)), allow_pickle=False) as arrays:
            if sum(each.file_size for each in arrays.zip.infolist()) > MAX_BYTES:
                message = f"Its recorded motion is over {MAX_BYTES / 1e9:g} GB. Remove it."
                raise BehaviorError(origin, message)
            version, *about = json.loads(arrays["about"].tobytes())
            if version > _FORMAT:
                message = "It was recorded by a newer version. Update the add-on."
                raise BehaviorError(origin, message)
            actors, first_tick, dt, clips, seeds = about
            names = (name for name in arrays.files if name.startswith(_COLUMN))
            columns = {name.removeprefix(_COLUMN): arrays[name] for name in names}
            keys = arrays["keys"]
    except (TypeError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise BehaviorError(origin, "Its recorded motion is damaged. Remove it.") from error
    return Recording(
        tuple(map(tuple, actors)),
        first_tick,
        dt,
        columns,
        keys,
        tuple(map(tuple, clips)),
        tuple(seeds),
    )
