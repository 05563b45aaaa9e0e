"""The words that behaviors are written in: attributes, sensors and actions, each declared once."""

from . import (
    avoidance,
    bearings,
    body,
    channels,
    clips,
    crowds,
    driving,
    fields,
    flocking,
    formations,
    maths,
    mechanics,
    pursuit,
    roaming,
    sensors,
    signals,
    spots,
    vehicle,
    walls,
)

# Importing these modules declares their words. The reference lists the topics in this order.
TOPICS = (
    *(pursuit, roaming, avoidance, walls, flocking, crowds, spots, formations, body),
    *(mechanics, bearings, clips, vehicle, driving, sensors, fields, channels, maths, signals),
)
