"""The inspector and the overlays, as far as they work with no window."""

import json
import subprocess
import sys
from pathlib import Path

import bpy
import pytest

import behavior_addon
from behavior_addon import scene as api
from behavior_addon.blender.inspecting import asking, colors, inspector, toggles
from behavior_addon.blender.inspecting.jumps import jump_to
from behavior_addon.blender.notes import stored
from behavior_addon.blender.session import prepared, session_of
from behavior_addon.blender.ui.why_panels import answer
from blender.scenes import cube, flock, in_new_process, select, text, ticks_counted

SHOT = """format 1
actor Sheep:
    planar = true

populate 6 Sheep inside Pen, spacing 1.5

machine Day for Sheep:
    state Out:
        state Grazing:
            wander()
            cohere(radius=9, angle=300 deg)
            go to Red after 0.75 s
        state Red

relation Wary from Wolf to Sheep:
    when distance(source) < 50
    flee(source, weight=0.1)

thread Apart for Sheep:
    wait 0.25 s
    block cohere for ever

set:
    Pen = box(size=(6, 6, 0.1), visible=false)
    Wolf = sphere(at=(-5, 2, 0.5))
    look(Sheep, "dart", size=0.6)
"""
BLOCKED = "The action cohere in Grazing is blocked by thread Apart, since frame 7."


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "sheep.behavior").write_text(SHOT)
    return path


def asked(scene, frame):
    """What the panel shows once the work that it asks for is done."""
    scene.frame_set(frame)
    prepared(scene)
    answer(bpy.context)
    while asking._work() is not None:
        pass
    return answer(bpy.context)


def followed(scene, reason):
    jump = jump_to(scene, reason.origin)
    assert getattr(bpy.ops.behavior, jump.operator)(**jump.properties) == {"FINISHED"}
    return jump


@pytest.mark.parametrize("form", ["objects", "instances"])
def test_the_selected_or_picked_actor_is_explained_on_any_frame(scene, path, form):
    api.add_scene(path, form=form)
    motion = api.simulate()
    for name, frame in zip(motion.actors, (12, 24, 1, 12), strict=False):
        select(api.pick(name) if form == "instances" else scene.objects[name])
        assert asked(scene, frame) == motion.explain(name, frame)
    assert BLOCKED in str(asked(scene, 12))


def test_each_line_leads_to_its_line_of_text(scene, path):
    api.add_scene(path)
    select(scene.objects["Sheep.000"])
    lines = {}
    for reason in asked(scene, 12).reasons:
        source = bpy.data.texts[followed(scene, reason).properties["text"]]
        lines[reason.text] = source.current_line.body.strip()
    assert lines[BLOCKED] == "block cohere for ever"
    assert {"state Grazing:", "go to Red after 0.75 s", "wander()"} < set(lines.values())


def test_each_line_leads_to_its_node_even_inside_a_state(scene, path):
    api.add_scene(path).to_nodes()
    select(scene.objects["Sheep.000"])
    labels = {}
    for reason in asked(scene, 12).reasons:
        tree = bpy.data.node_groups[followed(scene, reason).properties["tree"]]
        assert tree.nodes.active.name == reason.origin.node
        labels[reason.text] = tree.nodes.active.bl_label
    assert {"State", "Wander", "Flee", "Relation"} < set(labels.values())
    assert BLOCKED in labels


def test_a_note_is_named_and_its_line_leads_to_it(scene):
    birds = flock(3)
    for bird, name in zip(birds, ("First", "Second"), strict=False):
        api.lock([bird], name=name)
    select(birds[0])
    [summary] = asked(scene, 9).about("summary")
    assert "under the note 'First'" in summary.text
    stored.book_of(scene).active = 1
    followed(scene, summary)
    assert stored.active_note(scene).name == "First"


def test_the_panel_says_what_it_lacks(scene, path):
    api.add_scene(path)
    select(scene.objects["Wolf"])
    assert asked(scene, 3) == "Select an actor."
    select(scene.objects["Sheep.000"])
    api.bake()
    scene.behavior.seed = 2
    prepared(scene)
    session_of(scene).stale = api.is_stale()
    assert "stale" in answer(bpy.context)
    bpy.data.texts[0].write("nonsense(")
    session_of(scene).look(scene)
    list(session_of(scene).read())
    assert answer(bpy.context) == "Mend the fault first."


def test_a_fault_before_the_frame_is_told_in_place_of_reasons(scene, path):
    path.write_text(SHOT.replace("    block cohere for ever", "    loop:\n        request spin"))
    api.add_scene(path)
    select(scene.objects["Sheep.000"])
    assert "sheep.behavior" in asked(scene, 20)
    assert asked(scene, 3).frame == 3


def test_a_baked_shot_is_simulated_again_only_on_request_and_in_slices(scene, path, monkeypatch):
    api.add_scene(path)
    api.bake()
    session_of(scene).forget_objects()
    scene.behavior.cache_size += 1  # which drops the cached frames, and leaves the bake fresh
    ticks = ticks_counted(monkeypatch)
    scene.frame_set(12)
    prepared(scene)
    select(scene.objects["Sheep.000"])
    own = asking.inspector_of(scene)
    assert (asking._work(), ticks) == (None, [])
    monkeypatch.setattr(inspector, "_SLICE", 0)
    assert answer(bpy.context) == "Working it out."
    assert asking._work() is not None
    assert len(ticks) <= 1
    monkeypatch.undo()
    assert BLOCKED in str(asked(scene, 12))
    own.look_ahead()
    while not own.has_looked_ahead:
        own.look_ahead()
    day = next(lane for lane in own.lanes(0) if lane.name == "Day")
    assert [(x.name, x.last) for x in day.spans] == [("Grazing", 19), ("Red", 24)]
    assert own.palette.state("Red") == colors.RED != own.palette.state("Grazing")


def test_lanes_do_not_look_further_ahead_than_the_cache_can_keep(scene, path):
    api.add_scene(path)
    timeline = prepared(scene).timeline
    timeline.budget = 12 * timeline.poses(5).size_in_bytes
    own = asking.inspector_of(scene)
    own.look_ahead()
    assert own.has_looked_ahead
    assert timeline.cached_frames[-1] == 5


def test_a_part_of_an_actor_stands_for_it(scene):
    actor, part = cube(), cube("Hat")
    part.parent = actor
    api.add(actor, text("move((2, 0, 0))"))
    select(part)
    assert asked(scene, 5).actor == "Actor"


def test_unregistering_leaves_no_timer_and_no_switches(scene):
    asking.ask()
    assert not any(getattr(toggles.of(bpy.context), name) for name in toggles.OVERLAYS)
    behavior_addon.unregister()
    try:
        assert not bpy.app.timers.is_registered(asking._work)
        assert not hasattr(bpy.context.window_manager, "behavior_overlays")
    finally:
        behavior_addon.register()


def test_the_command_explains_a_baked_blend_by_its_nodes_and_leaves_it_alone(scene, path):
    api.add_scene(path).to_nodes()
    api.bake()
    bpy.ops.wm.save_as_mainfile(filepath=str(blend := path.with_suffix(".blend")))
    before, words = blend.read_bytes(), ["--actor", "Sheep.002", "--frame", "12", "--json"]
    command = [sys.executable, "-m", "behavior_addon", "explain", str(blend), *words]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    [found] = [x for x in json.loads(done.stdout)["reasons"] if x["text"] == BLOCKED]
    assert (found["topic"], found["since"]) == ("refused", 7)
    assert found["node"] in bpy.data.node_groups[found["source"]].nodes
    assert blend.read_bytes() == before


_PAINT = """
import gpu, mathutils, numpy as np
from behavior_addon.blender.inspecting import brush, toggles, viewport
from behavior_addon.blender.session import prepared
b.scene.add_scene("sheep.behavior")
bpy.context.scene.frame_set(12)
prepared(bpy.context.scene)
bpy.context.view_layer.objects.active = bpy.data.objects["Sheep.000"]
gpu.init()
result, size = {}, 400
pixels = mathutils.Matrix([[2 / size, 0, 0, -1], [0, 2 / size, 0, -1], [0, 0, 1, 0], [0, 0, 0, 1]])
for name in toggles.OVERLAYS:
    with gpu.types.GPUOffScreen(size, size).bind():
        gpu.matrix.load_identity()
        gpu.matrix.load_projection_matrix(pixels)
        (buffer := gpu.state.active_framebuffer_get()).clear(color=(0, 0, 0, 1))
        for _ in range(50):  # a replay may take several slices
            viewport.paint(bpy.context, [name], brush.Brush(size, size), np.diag([1, 1, 1, 10.0]))
        drawn = np.array(buffer.read_color(0, 0, size, size, 3, 0, "FLOAT").to_list())
    result[name] = int((drawn.max(axis=-1) > 0.2).sum())
"""


@pytest.mark.skipif(bpy.app.version < (5, 2), reason="Before 5.2, drawing needs a window.")
def test_every_overlay_of_the_view_paints_pixels_off_screen(path):
    painted = in_new_process(_PAINT, path.parent, with_add_on=True)
    assert painted.pop("lanes") == 0
    assert min(painted.values()) > 15, painted
