import bpy
import numpy as np
import pytest

from behavior_addon import BehaviorError
from behavior_addon import scene as api
from blender import scenes as s

pytestmark = pytest.mark.usefixtures("scene")


def starts(actors):
    return s.matrices(actors, [1])[0, :, :3, 3]


def field():
    """Three squares in a row along X, from 0 to 30, at a height of 2."""
    points = [(x, y, 0) for x in (0, 10, 20, 30) for y in (0, 10)]
    return s.mesh("Field", points, [(x, x + 2, x + 3, x + 1) for x in (0, 2, 4)], at=(0, 0, 2))


def test_a_population_fills_a_volume_with_spacing_and_size_variation():
    room = s.cube("Room", at=(50, 0, 0))
    room.scale = (20, 10, 6)
    actors = api.populate(s.cube(), 40, inside=room, spacing=2, variation=0.3)
    at, sizes = starts(actors), [actor.scale.x for actor in actors]
    assert len(actors) == 40
    assert (np.abs(at - (50, 0, 0)) <= (10, 5, 3)).all()
    assert (np.ptp(at, axis=0) > (14, 7, 4)).all()
    assert np.linalg.norm(at[:, None] - at, axis=2)[np.triu_indices(40, 1)].min() >= 2 - 1e-5
    assert 0.7 <= min(sizes) < 0.85 < 1.15 < max(sizes) <= 1.3
    assert len({actor.data for actor in actors}) == 1


def test_a_population_stands_on_a_surface():
    actors = api.populate(s.cube(), 30, on=field(), variation=0.3)
    at = starts(actors)
    assert at[:, 2] == pytest.approx([2 + actor.scale.z / 2 for actor in actors], abs=1e-5)
    assert np.ptp(at[:, 0]) > 20


def test_a_vertex_group_says_where_on_a_surface():
    ground = field()
    ground.vertex_groups.new(name="Grass").add([6, 7], 1, "REPLACE")
    assert starts(api.populate(s.cube(), 30, on=ground, vertex_group="Grass"))[:, 0].min() >= 20


def test_a_population_lines_a_curve_and_faces_along_it():
    actors = api.populate(s.cube(), 12, along=s.line("Road", [(0, 5, 1), (40, 5, 1)]))
    first = s.matrices(actors, [1])[0]
    assert first[:, 1:3, 3] == pytest.approx(np.tile([5, 1], (12, 1)))
    assert np.ptp(first[:, 0, 3]) > 20
    assert -s.turns(first)[:, 0, 1] == pytest.approx(1)


def test_a_population_picks_its_looks_from_a_collection():
    looks = s.cube("Small"), s.cube("Large", size=2)
    s.collection("Animals", *looks)
    bpy.ops.behavior.populate_collection(collection="Animals", count=12)
    bpy.ops.behavior.add(preset="wander")
    actors = [bpy.data.objects[name] for name in api.simulate().actors]
    assert len(actors) == 12
    assert {actor.data for actor in actors} == {look.data for look in looks}
    s.assert_shows_simulation(actors)
    assert not s.matrices(looks)[..., :3, 3].any()


def test_copies_bring_their_parts_and_the_count_takes_them_away_again(scene):
    body, hat = s.cube("Body"), s.cube("Hat", at=(0, 0, 1))
    hat.parent = body
    api.add(body, "wander")
    body.behavior.population.count = 4
    assert sorted(len(obj.children) for obj in scene.objects) == [0] * 4 + [1] * 4
    api.bake()
    body.behavior.population.count = 1
    assert set(scene.objects) == {body, hat}
    assert len(bpy.data.actions) == 1


def test_a_duplicated_actor_gets_an_identity_of_its_own():
    s.select(first := s.cube())
    api.add(first, s.text("wander()"))
    alone = s.path_of(first)
    bpy.ops.object.duplicate()
    second = bpy.context.active_object
    assert s.path_of(first) == pytest.approx(alone)
    assert s.path_of(second)[0] == pytest.approx(alone[0])
    assert s.path_of(second)[-1] != pytest.approx(alone[-1], abs=0.01)


@pytest.mark.parametrize("change", ["regenerate", "add ten"])
def test_b4_changing_one_population_leaves_every_other_actor_as_it_was(change):
    room = s.cube("Room", size=30)
    groups = []
    for name in ("Cows", "Sheep"):
        looks = s.collection(name, *(s.cube(f"{name} {x}", size=x) for x in (1, 2)))
        groups.append(api.populate(looks, 8, inside=room, spacing=2, variation=0.3))
        api.add(groups[-1][0], s.text("wander()"))
    others = groups[1] + (groups[0] if change == "add ten" else [])

    def state():
        return [(x.name, x.data.name, x.behavior.serial) for x in others], s.matrices(others)

    before, owner = state(), groups[0][0].behavior.owner
    s.go_to(12)
    if change == "regenerate":
        s.select(owner)
        owner.behavior.population.seed += 1
        bpy.ops.behavior.regenerate()
    else:
        owner.behavior.population.count += 10
    assert len(api.simulate().actors) == (16 if change == "regenerate" else 26)
    assert state()[0] == before[0]
    np.testing.assert_array_equal(state()[1], before[1])


def test_a_population_that_cannot_be_placed_changes_nothing(scene):
    actor, ground, room = s.cube(), field(), s.cube("Room", size=2)
    ground.vertex_groups.new(name="Grass")
    looks, before = s.collection("Nothing"), set(scene.objects)
    with pytest.raises(BehaviorError, match="Did you mean 'Grass'"):
        api.populate(actor, 5, on=ground, vertex_group="Gras")
    with pytest.raises(BehaviorError, match="spacing"):
        api.populate(actor, 50, inside=room, spacing=2)
    with pytest.raises(BehaviorError, match="nothing to copy"):
        api.populate(looks, 5)
    with pytest.raises(RuntimeError, match="nothing to copy"):
        bpy.ops.behavior.populate_collection(collection="Nothing")
    assert set(scene.objects) == before
    assert actor.behavior.population.count == 1
