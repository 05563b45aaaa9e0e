"""Scenes that the scenarios start from."""

import os

import bpy
import user

_GUN = """format 1
actor Gun
actor Bullet
script Waiting for Gun:
    wait for cue fire
    create 3 Bullet
    jump to Cooling
script Cooling for Gun:
    wait for cue reload
    jump to Waiting
script Flying for Bullet:
    launch(speed=20 m/s, angle=80 deg, turn=random(0, 360))
    eliminate
"""


def primitive(kind, name, **settings):
    with user.within():
        getattr(bpy.ops.mesh, f"primitive_{kind}_add")(**settings)
    obj = bpy.context.view_layer.objects.active
    obj.name = name
    return obj


def wanderers(count):
    """A cube with the Wander behavior, made into a population."""
    cube = primitive("cube", "Cube", size=1)
    yield from user.button("add", preset="wander")
    yield from user.edit(cube.behavior.population, "count", count)
    yield from user.settled()
    return cube


def gun():
    """A cube that throws copies of itself on the cue 'fire'."""
    cube = primitive("cube", "Gun", size=1)
    text = user.module("behaviors.texts").new_text("gun", _GUN)
    yield from user.button("add_text", text=text.name)
    yield from user.settled()
    return cube


def actors():
    return user.module("actors.roster").call_roll(bpy.context.scene).actors


def fox_and_set():
    """The imported fox, which is over 100 units long, a keyed ball, and pillars in between."""
    scene = bpy.context.scene
    with user.within():
        bpy.ops.import_scene.gltf(filepath=os.environ["FOX"])
    fox = next(obj for obj in scene.objects if obj.type == "MESH" and obj.parent)
    length = max(fox.dimensions)
    ball = primitive("uv_sphere", "Ball", radius=0.3 * length)
    for frame, (x, y) in {1: (0, -12), 110: (2, -24), 250: (18, -20)}.items():
        ball.location = x * length, y * length, 0.3 * length
        ball.keyframe_insert("location", frame=frame)
    pillars = bpy.data.collections.new("Pillars")
    scene.collection.children.link(pillars)
    for x, y in ((-3, -9), (2.5, -10), (0, -15), (8, -21)):
        where = x * length, y * length, 0.5 * length
        pillar = primitive("cylinder", "Pillar", radius=length, depth=length, location=where)
        pillar.users_collection[0].objects.unlink(pillar)
        pillars.objects.link(pillar)
    view = user.area().spaces.active
    view.clip_start, view.clip_end = 0.1 * length, 100 * length
    user.select()
    return fox, ball, pillars, length
