"""The words that behaviors are written in: attributes, sensors and actions, each declared once."""

from . import (
    avoidance,
    bearings,
    body,
    flocking,
    maths,
    mechanics,
    pursuit,
    roaming,
    sensors,
    signals,
)

# Importing these modules declares their words. The reference lists the topics in this order.
TOPICS = (pursuit, roaming, avoidance, flocking, body, mechanics, bearings, sensors, maths, signals)
