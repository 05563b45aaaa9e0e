"""How soon an edit to a node tree shows."""

import statistics
from typing import Any

import bpy

import behavior_addon as behavior
from behavior_addon.blender.nodes.graph import below, socket_of
from behavior_addon.blender.session import session_of
from bench_blender import empty_scene
from bench_measures import Comparison, timed

_BUDGET = 0.1  # seconds
_EDITS = 21


def _tree_text(states: int) -> str:
    """A ring of states that steer, with a thread and a relation for each."""
    text = "format 1\nslot goal: object\nactor:\n    tired = 0\nmachine Day:\n"
    for at in range(states):
        text += f"""    state S{at}:
        wander(speed={at + 1})
        separate(radius=1)
        tired += dt
        go to S{(at + 1) % states} when distance(goal) < {at + 1}
"""
    for at in range(states):
        text += f"""thread T{at}:
    loop:
        wait until speed > {at + 1}
        block wander for 1 s
relation R{at} from goal:
    sense sight({at + 1})
    flee(sight.point)
    suspend R{(at + 1) % states} while active
"""
    return text


def nodes() -> list[Comparison]:
    return [_edit(1, target=1), _edit(50, target=None)]


def _edit(actors: int, target: float | None) -> Comparison:
    """From setting a socket to the first frame's poses, against the time that is allowed."""
    scene = empty_scene(250)
    bpy.ops.mesh.primitive_cube_add(location=(9, 0, 0))
    goal = bpy.context.object
    bpy.ops.mesh.primitive_cube_add()
    actor: Any = bpy.context.object
    layer = behavior.scene.add(actor, behavior.parse(_tree_text(13)), goal=goal)
    behavior.scene.populate(actor, actors)
    everything = [node for tree in below(layer.to_nodes()) for node in tree.nodes]
    sight = next(node for node in everything if node.bl_idname.endswith("sense_sight"))
    scene.frame_set(1)

    def edit(value: float) -> None:
        socket_of(sight.inputs, "range").number = value
        scene.frame_set(1)

    times, digests = [], set()
    for step in range(_EDITS):
        times.append(timed(edit, 2 + step / 10))
        digests.add(session_of(scene).outcome().digest)
    assert len(digests) == _EDITS, "An edit did not reach the simulation."
    assert not behavior.scene.problems()
    what = f"An edit to {len(everything)} nodes, with a Count of {actors}"
    return Comparison(what, statistics.median(times), "the budget", _BUDGET, target)
