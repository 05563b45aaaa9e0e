"""Benchmarks against Blender's own Boids and `keyframe_insert`."""

import statistics
from typing import Any

import bpy

import behavior_addon as behavior
from behavior_addon.space.neighbours import pairs_between
from bench_measures import DENSITY, RULES, SCENE, SIGHT, Comparison, timed


def empty_scene(frames: int) -> Any:
    bpy.ops.wm.read_homefile(use_empty=True)
    scene: Any = bpy.context.scene
    scene.frame_end = frames
    return scene


def boids(count: int) -> Any:
    """A scene with Blender's Boids particles in the same cube, with its two default rules."""
    scene = empty_scene(250)
    bpy.ops.mesh.primitive_cube_add(size=(count / DENSITY) ** (1 / 3))
    emitter: Any = bpy.context.object
    particles = emitter.modifiers.new("Boids", "PARTICLE_SYSTEM").particle_system.settings
    particles.count, particles.frame_start, particles.frame_end = count, 1, 1
    particles.lifetime, particles.emit_from, particles.distribution = 1000, "VOLUME", "RAND"
    particles.physics_type = "BOIDS"
    assert [rule.type for rule in particles.boids.states[0].rules] == ["SEPARATE", "FLOCK"]
    scene.frame_set(1)
    return scene


def flock() -> list[Comparison]:
    """The median step of each, in alternation, so that a busy machine slows both alike."""
    results = []
    document = behavior.parse(RULES + SCENE)
    cases = (
        (1_000, 2, 30, None),
        (10_000, 2, 30, 5.0),
        (10_000, 200, 30, None),
        (100_000, 2, 10, 5.0),
    )
    for count, first, length, target in cases:
        scene, ours = boids(count), behavior.simulate(document, params={"count": count})
        for frame in range(2, first):
            scene.frame_set(frame)
        ours.positions(first - 1)
        frames = range(first, first + length)
        steps = [(timed(ours.positions, x), timed(scene.frame_set, x)) for x in frames]
        places = ours.positions(frames[length // 2])
        seen = len(pairs_between(places[:1000], places, SIGHT, exact=True).first) / 1000 - 1
        mine, theirs = (statistics.median(each) for each in zip(*steps, strict=True))
        what = f"Flock tick, {count:,} actors from frame {first}, {seen:.0f} neighbours"
        results.append(Comparison(what, mine, "Boids", theirs, target))
    return results


def population(count: int, frames: int, preset: str | None = None) -> None:
    """Real objects, with a preset or else with the rules and density of the flock benchmark."""
    empty_scene(frames)
    side = (count / DENSITY) ** (1 / 3)
    bpy.ops.object.empty_add(type="CUBE", radius=side / 2)
    room: Any = bpy.context.object
    bpy.ops.mesh.primitive_cone_add(radius1=0.3, depth=1)
    cone: Any = bpy.context.object
    behavior.scene.add(cone, preset or behavior.parse(RULES))
    behavior.scene.populate(cone, count, inside=room)


def bake() -> list[Comparison]:
    """A whole bake from a cold start, against only the writing of its keys one by one."""
    count, frames = 1000, 250
    runs: dict[str | None, list[float]] = {None: [], "flock": []}

    def bake_each() -> None:
        for preset, times in 2 * list(runs.items()):
            population(count, frames, preset)
            times.append(timed(behavior.scene.bake))

    bake_each()
    motion = behavior.scene.simulate()
    tracks = [motion.positions(frame).tolist() for frame in motion.frames]
    scene = empty_scene(frames)
    behavior.unregister()
    objects = [bpy.data.objects.new("plain", None) for _ in range(count)]
    for obj in objects:
        scene.collection.objects.link(obj)

    def insert() -> None:
        for frame, positions in enumerate(tracks, start=1):
            for obj, position in zip(objects, positions, strict=True):
                obj.location = obj.rotation_euler = position
                obj.keyframe_insert("location", frame=frame)
                obj.keyframe_insert("rotation_euler", frame=frame)

    peer = timed(insert)
    behavior.register()
    bake_each()  # before and after, since a machine's speed drifts
    what = f"Simulate and bake {count:,} objects x {frames} frames"
    plain, preset = map(statistics.median, runs.values())
    return [
        Comparison(f"{what}, three rules", plain, "keyframe_insert", peer, 10),
        Comparison(f"{what}, Flock preset", preset, "keyframe_insert", peer),
    ]


def length() -> list[Comparison]:
    """Four times the frames should take no more than about four times as long."""
    runs: dict[int, list[float]] = {500: [], 2000: []}
    for frames, each in 3 * list(runs.items()):
        population(100, frames)
        each.append(timed(behavior.scene.bake))
    times = [statistics.median(each) for each in runs.values()]
    return [
        Comparison(
            "Bake of 100 actors x 2,000 frames", times[1], "4 x 500 frames", 4 * times[0], 0.8
        )
    ]
