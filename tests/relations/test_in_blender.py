"""Add Relation on the user's own objects, and props that carry relations."""

import bpy
import numpy as np
import pytest

from behavior_addon import BehaviorError
from behavior_addon import scene as api
from behavior_addon.blender.session import session_of
from blender import scenes as s
from blender.conftest import scene  # noqa: F401
from runs import axes, closest, degrees_between, norm, positions

pytestmark = pytest.mark.usefixtures("scene")


def shot(relation, starts=((0, 0, 0), (1, 3, 0))):
    """Two cubes, and a keyed one that passes along X between frames 1 and 100."""
    bpy.context.scene.frame_end = 160
    source, responders = s.cube("Source"), [s.cube("Responder", at) for at in starts]
    s.key(source, "location", {1: (-12, 0.4, 0), 100: (8, 0.4, 0)})
    keys = s.keys_of(source)
    s.select(source, *responders)
    bpy.ops.behavior.add_relation(relation=relation)
    assert bpy.context.active_object in responders
    live = s.matrices([source, *responders])
    assert api.bake() == 2
    assert s.matrices([source, *responders]) == pytest.approx(live, abs=1e-4)
    assert (s.keys_of(source), api.problems()) == (keys, [])
    places = live[:, :, :3, 3]
    assert not places[:, :, 2].any()
    return places[:, 1:], places[:, :1] - places[:, 1:], -s.turns(live)[:, 1:, :, 1]


def test_avoids_steps_aside_for_the_source_and_then_rests():
    track, to_source, _ = shot("avoids")
    assert norm(to_source).min() > 1.1
    assert not np.ptp(track[:20], axis=0).any()
    assert norm(track[-1] - track[-2]).max() < 1e-3
    assert norm(track[-1, 1] - track[0, 1]) == 0


def test_seeks_goes_to_the_source_and_stops_beside_it():
    track, to_source, _ = shot("seeks", ((10, 6, 0), (4, -7, 0)))
    assert 0.9 < norm(to_source[-1]).min() <= norm(to_source[-1]).max() < 1.7
    assert norm(track[-1] - track[-2]).max() < 0.02


def test_follows_falls_in_behind_the_source():
    _, to_source, _ = shot("follows", ((-14, 3, 0), (-9, -4, 0)))
    assert to_source[90:, :, 0].min() > 0.9
    assert norm(to_source[-1]).max() < 5


@pytest.mark.parametrize("count", [3, 24])
def test_follows_comes_to_rest_by_a_source_that_has_stopped_and_goes_on_with_it(count):
    bpy.context.scene.frame_end = 400
    source = s.cube("Source")
    s.key(source, "location", {1: (0, 0, 0), 60: (6, 0, 0), 300: (6, 0, 0), 400: (16, 0, 0)})
    starts = [(-3 - 2 * (at // 4), 2 * (at % 4) - 3, 0) for at in range(count)]
    api.add_relation([s.cube("Responder", at) for at in starts], "follows", source)
    track, heading = positions(motion := api.simulate()), axes(motion)
    assert norm(track[250:299] - track[250]).max() < 0.02
    assert degrees_between(heading[250:299], heading[250]).max() < 2
    assert closest(track[298]) > 1
    assert norm(track[298] - (6, 0, 0)).max() < 3 + 3 * count**0.5
    assert (track[-1] - track[298])[:, 0].min() > 5


def test_watches_turns_to_the_source_and_stays_put():
    track, to_source, heading = shot("watches", ((0, 5, 0), (1, -4, 0)))
    assert not np.ptp(track, axis=0).any()
    assert degrees_between(heading[24:], to_source[24:]).max() < 4


def test_fears_bolts_on_sight_and_runs_on():
    track, to_source, _ = shot("fears")
    assert not np.ptp(track[:24], axis=0).any()
    assert norm(to_source).min() > 3
    assert norm(np.diff(track, axis=0)).max() * 24 > 4


@pytest.mark.parametrize("kind", ["cube", "plane"])
def test_fears_runs_from_the_nearest_part_of_a_long_wall(kind):
    bpy.context.scene.frame_end = 60
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(size=1, rotation=(np.pi / 2, 0, 0))
    wall, actor = bpy.context.object, s.cube("Responder", (15, 2, 0))
    wall.scale = (40, 3, 1)
    api.add_relation([actor], "fears", wall)
    x, y, _ = s.path_of(actor)[-1]
    assert x == pytest.approx(15, abs=1)
    assert y > 5


def test_fears_runs_out_of_a_source_that_it_is_inside():
    bpy.context.scene.frame_end = 100
    actor = s.cube("Responder", (2, 0.5, 0))
    api.add_relation([actor], "fears", s.cube("Cloud", size=8))
    assert norm(s.path_of(actor)[-1]) > 9


def test_a_camera_that_watches_looks_down_at_its_source():
    camera, source = s.thing("Camera", (0, -9, 6), bpy.data.cameras.new("Camera")), s.cube("Hero")
    api.add_relation([camera], "watches", source)
    assert degrees_between(-s.turns(s.matrices([camera]))[-1, 0, :, 2], (0, 9, -6)) < 1


def test_relations_stack_so_that_a_seeker_goes_round_what_it_avoids():
    bpy.context.scene.frame_end = 220
    actor, rock, goal = s.cube(), s.cube("Rock", (6, 0, 0), 2), s.thing("Goal", (14, 0, 0))
    api.add_relation([actor], "seeks", goal)
    (avoiding,) = api.add_relation([actor], "avoids", rock)
    track = s.path_of(actor)
    assert np.abs(track - (6, 0, 0)).max(axis=1).min() > 1.5
    assert norm(track[-1] - (14, 0, 0)) < 1
    assert avoiding.settings.name == "Avoids Rock"
    statuses = [
        session_of(bpy.context.scene).statuses_of(actor, x, avoiding.settings) for x in (2, 50)
    ]
    assert statuses == [{"Avoid": "potential"}, {"Avoid": "active"}]


def test_the_animator_chooses_whether_two_attractions_are_arbitrated():
    bpy.context.scene.frame_end = 200
    actor, goals = s.cube(), [s.thing("Goal", (6, y, 0)) for y in (5, -5)]
    layers = [api.add_relation([actor], "seeks", goal)[0] for goal in goals]
    assert norm(s.path_of(actor)[:, None] - [x.location for x in goals]).min() > 2.5
    layers[1]["importance"], layers[1]["exclusive"] = 1, True
    assert norm(s.path_of(actor)[-1] - goals[1].location) < 1


def test_a_relation_added_to_a_flock_leaves_it_flying():
    birds = s.flock(8)
    api.add_relation(birds, "fears", s.cube("Hawk", (2, 0, -2)))
    assert len(api.layers(birds[0])) == 2
    assert np.ptp(s.path_of(birds[0])[:, 2]) > 0.3


@pytest.mark.parametrize(
    ("mistake", "mend"),
    [
        (lambda a, b: api.add_relation([a], "avoid", b), "Did you mean 'avoids'"),
        (lambda a, b: api.add_relation([a], "avoids", a), "Select another responder"),
        (lambda a, b: api.add_relation(a, "avoids", b), "a list of objects"),
        (lambda a, b: api.add_relation([a], "avoids", "Rock"), "an object or a collection"),
        (lambda a, b: api.add_relation([a], "avoids", b, rooom=1), "Did you mean 'room'"),
        (lambda a, b: api.add_relation([], "avoids", s.collection("C", b)), "Give the responders"),
    ],
)
def test_a_mistake_names_its_mend_and_adds_nothing(mistake, mend):
    actor, rock = s.cube(), s.cube("Rock")
    with pytest.raises(BehaviorError, match=mend):
        mistake(actor, rock)
    assert api.layers(actor) == api.layers(rock) == []


def test_a_prop_that_is_appended_brings_its_relation_and_takes_it_away_again(tmp_path):
    fire = s.cube("Fire", (1.5, 0.3, 0))
    s.key(fire, "location", {1: (1.5, 0.3, 0), 24: (1.5, 0.3, 0.2)})
    s.select(fire)
    bpy.ops.behavior.add_relation(relation="avoids")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "props.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.frame_end = 24
    walker = s.cube("Walker")
    api.add(walker, s.text("settle()"))
    assert not s.path_of(walker).any()

    bpy.ops.wm.append(directory=str(tmp_path / "props.blend" / "Object"), filename="Fire")
    fire = bpy.data.objects["Fire"]
    keys = s.keys_of(fire)
    assert s.path_of(walker)[-1, 0] < -0.3
    assert s.path_of(fire)[-1, 2] == pytest.approx(0.2)
    assert (api.simulate().actors, api.bake(), s.keys_of(fire)) == (("Walker",), 1, keys)
    api.clear()
    bpy.data.objects.remove(fire)
    assert not s.path_of(walker).any()
    assert api.problems() == []


BELL = """
slot bell: prop
param pull = 1
relation Drawn from bell to {}:
    drift((pull, 0, 0))
"""


def test_props_with_the_same_settings_share_one_relation_which_can_name_another_texts_class():
    moth, beetle = s.cube("One"), s.cube("Two", (0, 3, 0))
    api.add(moth, s.notes("\nactor Moth\nbehavior Idle:\n    settle()"))
    api.add(beetle, s.text("settle()"))
    text = s.notes(BELL.format("Moth"))
    layers = [api.add(s.cube("Bell", (9, y, 0)), text) for y in range(3)]
    layers[0]["pull"] = 10
    assert api.simulate().positions(24)[:, 0].round(3).tolist() in ([11.5, 0], [0, 11.5])
    assert s.path_of(moth)[-1, 0] == pytest.approx(11.5)
    assert len(session_of(bpy.context.scene).setup.timeline.program.roll.relations) == 2


def test_a_props_relation_leaves_an_actor_its_own_animation_where_its_behavior_is_off():
    actor = s.cube()
    s.key(actor, "location", {1: (0, 0, 0), 24: (0, 5, 0)})
    api.add(actor, s.text("settle()")).settings.influence = 0
    api.add(s.cube("Bell"), s.notes(BELL.format("everyone")))
    assert s.path_of(actor)[-1] == pytest.approx((0, 5, 0))


def test_an_actor_that_everyone_fears_does_not_fear_its_own_kind():
    hawk, bird = s.cube("Hawk"), s.cube("Bird", (3, 0, 0))
    for each in (hawk, bird):
        api.add(each, s.text("settle()"))
    hawks = api.populate(hawk, 3)
    api.add_relation([], "fears", hawk)
    assert not np.ptp(s.matrices(hawks), axis=0).any()
    assert norm(s.path_of(bird)[-1]) > 4


def test_responders_that_do_not_have_the_text_get_a_warning():
    s.cube("Dog")
    api.add(s.cube("Cat"), s.notes("\nrelation Chase from self to Dog:\n    seek(source)"))
    (problem,) = api.problems()
    assert "'Dog' cannot respond to this. Add this text to it" in str(problem)


READER = """
slot blocks: objects
actor:
    seen = 0
relation R from blocks:
    finally:
        seen = sum_of(source.color.r + default(source.danger, 0))
"""


def test_a_condition_reads_an_objects_colour_and_custom_properties_and_follows_their_edits():
    painted, tinted, actor = s.cube("Painted"), s.cube("Tinted"), s.cube()
    painted.data.materials.append(material := bpy.data.materials.new("Paint"))
    material.diffuse_color, tinted.color = (0.5, 0, 0, 1), (0.25, 1, 1, 1)
    tinted["danger"] = 0.0
    api.add(actor, s.notes(READER), blocks=s.collection("Blocks", painted, tinted))

    def seen(frame=2):
        return float(api.simulate().attribute("seen", frame)[0])

    assert seen() == 0.75
    material.use_nodes = True
    shader = next(x for x in material.node_tree.nodes if x.type == "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = (0.125, 0, 0, 1)
    assert seen() == 0.375
    for frame, danger in ((1, 2.0), (10, 4.0)):
        tinted["danger"] = danger
        tinted.keyframe_insert('["danger"]', frame=frame)
    assert (seen(), seen(20)) == (2.375, 4.375)
    api.bake()
    tinted["unread"] = 1.0
    assert not api.is_stale()


def test_a_relation_ends_while_keys_hide_its_source_and_when_that_is_deleted():
    actor, guide, ghost = s.cube(), s.cube("Guide", (3, 0, 0)), s.cube("Ghost", (4, 0, 0))
    guide.hide_render = True
    for frame, hidden in ((1, False), (10, True), (20, False)):
        ghost.hide_render = hidden
        ghost.keyframe_insert("hide_render", frame=frame)
    api.add(actor, s.notes("\nrelation A from Guide:\nrelation B from Ghost:"))
    assert [api.simulate().states(x)[0] for x in (10, 11, 20, 21)] == ["A+B", "A", "A", "A+B"]
    bpy.data.objects.remove(guide)
    assert api.simulate().status("A", 5) == ("terminated",)
