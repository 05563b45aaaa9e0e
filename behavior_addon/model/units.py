"""The units a number may be written in."""

from typing import NamedTuple


class Unit(NamedTuple):
    """How a written unit converts to the one that the engine computes in."""

    base: str
    factor: float


UNITS = {
    "m": Unit("m", 1.0),
    "cm": Unit("m", 0.01),
    "mm": Unit("m", 0.001),
    "km": Unit("m", 1000.0),
    "s": Unit("s", 1.0),
    "ms": Unit("s", 0.001),
    "m/s": Unit("m/s", 1.0),
    "km/h": Unit("m/s", 1 / 3.6),
    "m/s2": Unit("m/s2", 1.0),
    "deg": Unit("deg", 1.0),
    "deg/s": Unit("deg/s", 1.0),
    "Hz": Unit("Hz", 1.0),
}


def shown_unit(unit: str) -> str:
    """As the interface writes it."""
    return {"m/s2": "m/s\u00b2", "deg": "\u00b0", "deg/s": "\u00b0/s"}.get(unit, unit)
