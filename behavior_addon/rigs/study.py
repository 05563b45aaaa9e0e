"""Work out a character's plan from its rig and its recordings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..space.arrays import Floats
from . import anatomy, cycles, roles
from .legs import Leg, as_spans, course_of, footfalls, leg_of, runs_of, treadmill
from .plan import FLY, GLIDE, IDLE, ON_FOOT, RUN, SWIM, WALK, Axis, ClipPlan, Plan
from .skeleton import Recording, Rig, body_space, points_of

_TRAVELS = 0.08  # of the height: a clip that ends further from its start has root motion
_SURE = 0.25  # of a course
AHEAD = np.array([1.0, 0.0])


@dataclass(frozen=True)
class Body:
    """A rig in body space, measured in the clip that shows best how it stands."""

    rig: Rig
    space: Floats
    legs: list[Leg]
    placed: Floats  # that clip's

    @staticmethod
    def of(rig: Rig, plan: Plan, model: Recording) -> "Body":
        space = body_space(np.array(plan.forward), np.array(plan.up))
        rig = rig.seen_from(space)
        placed = model.seen_from(space).placed(rig.skeleton)
        return Body(rig, space, [leg_of(rig, each, placed) for each in plan.legs], placed)

    def placed_in(self, recording: Recording) -> Floats:
        return recording.seen_from(self.space).placed(self.rig.skeleton)


def at_rest(rig: Rig) -> Recording:
    return Recording("", 1.0, np.stack([rig.skeleton.neutral] * 2))


def model_of(rig: Rig, recordings: Sequence[Recording], role_of: dict[str, str]) -> Recording:
    """The clip in which the body is most surely upright, with its feet at work."""
    for role in (*ON_FOOT, IDLE, GLIDE, FLY, SWIM):
        for each in recordings:
            if role_of.get(each.name) == role:
                return each
    return at_rest(rig)


def study(rig: Rig, recordings: Sequence[Recording], up: Axis, forward: Axis) -> Plan:
    """`forward` is what to assume if neither the clips nor the body's shape tell."""
    plan = Plan(forward, up, 0, 1, (), "")
    role_of = guessed_roles(rig, plan, recordings, {}, [each.name for each in recordings])
    model = _steady(rig, plan, model_of(rig, recordings, role_of))
    plan = _with_legs(rig, plan, model)
    if SWIM in role_of.values() and set(role_of.values()).isdisjoint((WALK, RUN)):
        plan = replace(plan, legs=())
    walks = role_of.get(model.name) in ON_FOOT
    plan = replace(plan, forward=_forward(Body.of(rig, plan, model), model, walks=walks))
    body = Body.of(rig, plan, model)
    places = body.placed[..., :2, 3].mean(axis=0)[[leg.upper for leg in body.legs]]
    order = sorted(
        range(len(places)), key=lambda at: (places[at, 1] < places[:, 1].mean(), places[at, 0])
    )
    floor, height = _extent(body)
    head = anatomy.find_head(body.rig, body.placed[0], upright=len(body.legs) == 2)
    legs = tuple(plan.legs[at] for at in order)
    plan = replace(plan, floor=floor, height=height, legs=legs, head=head)
    return measured(rig, plan, recordings, role_of, guess=True)


def guessed_roles(
    rig: Rig, plan: Plan, recordings: Sequence[Recording], known: dict[str, str], new: Sequence[str]
) -> dict[str, str]:
    """The known roles and those of some new clips, by their names or else by their motion."""
    named = roles.named_roles([*known, *new])
    role_of = {name: role for name, role in named.items() if name in new} | known
    if set(role_of.values()).isdisjoint((*ON_FOOT, FLY, SWIM)):
        open_ = [x for x in recordings if x.name in new and x.name not in role_of]
        role_of |= _gaits_by_motion(rig, plan, open_)
    return role_of


def measured(
    rig: Rig,
    plan: Plan,
    recordings: Sequence[Recording],
    role_of: dict[str, str],
    *,
    guess: bool = False,
) -> Plan:
    """The plan with these clips, measured on its legs. It may `guess` the roles that are open."""
    body = Body.of(rig, plan, _steady(rig, plan, model_of(rig, recordings, role_of)))
    clips = [_clip(body, plan, each, role_of.get(each.name, "")) for each in recordings]
    for role in ON_FOOT if guess else ():  # an actor's speed should not depend on its draw
        rivals = [at for at, clip in enumerate(clips) if clip.role == role]
        for at in (
            x
            for x in rivals
            if not 0.7 <= clips[x].speed / max(clips[rivals[0]].speed, 1e-12) <= 1.4
        ):
            clips[at] = replace(clips[at], role="" if at != rivals[0] else role)
    open_ = [at for at, x in enumerate(clips) if not x.role and not roles.is_special(x.name)]
    stir = {at: _stir(body, recordings[at]) for at in open_ if guess and clips[at].loops}
    if body.legs and IDLE not in role_of.values():
        still = [at for at in stir if 0 < stir[at] < 0.12 and _stands(clips[at])]
        for at in sorted(still, key=stir.__getitem__)[:1]:
            clips[at] = replace(clips[at], role=IDLE)
    elif not body.legs and not role_of:
        for at in sorted(stir, key=stir.__getitem__)[-1:]:
            tips = points_of(body.placed_in(recordings[at]), rig.skeleton.tips)
            _, aside, upward = np.ptp(tips, axis=0).max(axis=0)
            clips[at] = replace(clips[at], role=FLY if upward > aside else SWIM)
    return replace(plan, clips=tuple(clips))


def _with_legs(rig: Rig, plan: Plan, model: Recording) -> Plan:
    body = Body.of(rig, replace(plan, legs=()), model)
    return replace(plan, legs=anatomy.find_legs(body.rig, body.placed, model.poses))


def _steady(rig: Rig, plan: Plan, model: Recording) -> Recording:
    body = Body.of(rig, plan, model)
    first = cycles.true_start(cycles.shapes_of(body.rig, body.legs, body.placed))
    return model.between(first * model.step, model.seconds)


def _gaits_by_motion(rig: Rig, plan: Plan, recordings: list[Recording]) -> dict[str, str]:
    """Of the clips in which every foot steps and the ground goes by, the slowest and fastest."""
    found: dict[str, tuple[float, bool]] = {}
    for each in (x for x in recordings if not roles.is_special(x.name)):
        own = _with_legs(rig, plan, steady := _steady(rig, replace(plan, legs=()), each))
        if not own.legs:
            continue
        body = Body.of(rig, own, steady)
        body = Body.of(rig, own := replace(own, forward=_forward(body, steady, walks=True)), steady)
        clip = _clip(body, replace(own, height=_extent(body)[1]), each, WALK)
        length, leg = clip.end - clip.start, body.legs[0].length
        duties = [sum(b - a for a, b in spans) / length for spans in clip.contacts]
        part = body.placed_in(each.between(clip.start, clip.end))
        repeats = cycles.closes(cycles.shapes_of(body.rig, body.legs, part))
        if repeats and clip.speed > 0.35 * leg and max(duties) < 0.85:
            found[each.name] = clip.speed, bool(np.mean(duties) < 0.4)
    by_speed = sorted(found, key=found.__getitem__)
    if len(by_speed) > 1 and found[by_speed[-1]][0] > 1.5 * found[by_speed[0]][0]:
        return {by_speed[0]: WALK, by_speed[-1]: RUN}
    return {name: RUN if found[name][1] else WALK for name in by_speed[:1]}


def _forward(body: Body, model: Recording, *, walks: bool) -> Axis:
    """The axis nearest to where a walk goes; else to where the toes or the head point."""
    placed, skeleton = body.placed, body.rig.skeleton
    span = np.ptp(body.rig.outline(placed[0]), axis=0).max()
    centre = cycles.centre_of(body.rig, body.legs, placed)
    clues = [(centre[-1] - centre[0])[:2] * 0.25]
    if walks and body.legs:
        course = course_of(body.legs, placed, model.step)
        clues.append(course * span * (np.hypot(*course) > _SURE))
    heads = [at for at, name in enumerate(skeleton.names) if "head" in roles.words_of(name)]
    if len(body.legs) == 2:
        toes = [
            points_of(placed[0, x.bearers[-1]], x.points[-1]) - x.ankles(placed[0])
            for x in body.legs
        ]
        clues.append(np.sum(toes, axis=0)[:2])
    elif heads:
        clues.append((placed[0, heads[0], :3, 3] - centre[0])[:2])
    x, y = next((each for each in clues if np.hypot(*each) > 0.05 * span), (1, 0))
    axis = body.space[0, :3] * np.sign(x) if abs(x) >= abs(y) else body.space[1, :3] * np.sign(y)
    return tuple((axis + 0.0).tolist())


def _extent(body: Body) -> tuple[float, float]:
    """The floor and the height. A floor that is all but at the object's origin is put there."""
    some = body.placed[:: max(len(body.placed) // 16, 1)]
    heights = np.array([body.rig.outline(pose)[:, 2] for pose in some])
    floor = float(np.quantile(heights.min(axis=1), 0.4))
    height = float(np.median(heights.max(axis=1))) - floor
    if body.legs and abs(floor) < 0.03 * height:
        return 0.0, height + floor
    return floor, max(height, 1e-9)


def _clip(body: Body, plan: Plan, whole: Recording, role: str) -> ClipPlan:
    rig, legs, placed = body.rig, body.legs, body.placed_in(whole)
    shapes, step = cycles.shapes_of(rig, legs, placed), whole.step
    is_gait = role in ON_FOOT and bool(legs)
    first, last = cycles.true_start(shapes), len(shapes) - 1
    if is_gait:
        first, last = cycles.best_cycle(shapes, step)
    placed, seconds = placed[first : last + 1], (last - first) * step
    loops = bool(role) or cycles.closes(shapes[first : last + 1])
    centre = cycles.centre_of(rig, legs, placed)
    travel = float(np.hypot(*(centre[-1] - centre[0])[:2]))
    has_fallen = bool(legs) and centre[-1, 2] - plan.floor < 0.6 * (centre[0, 2] - plan.floor)
    turn = np.diff(cycles.facing_of(legs, placed[[0, -1]], body.placed[0]))[0]
    root_motion = (travel > _TRAVELS * plan.height or abs(turn) > 0.6) and not has_fallen
    way: Floats = np.zeros(2)
    ground = way
    if is_gait and root_motion:
        way = (centre[-1] - centre[0])[:2] / seconds
    elif legs and loops and not root_motion and (is_gait or not role):
        way = treading(legs, placed, step, is_gait=is_gait)
        ground = -way
    down = [footfalls(leg, placed, step, ground, way) for leg in legs]
    speed = travel / seconds if root_motion else float(np.hypot(*way))
    contacts = tuple(as_spans(each, first * step, step) for each in down)
    return ClipPlan(
        whole.name, role, loops, first * step, last * step, speed, bool(root_motion), contacts
    )


def treading(legs: list[Leg], placed: Floats, step: float, *, is_gait: bool) -> Floats:
    """The velocity that a loop on the spot stands for. 0, unless its feet step in turn."""
    course = course_of(legs, placed, step)
    aim = AHEAD if is_gait else course / max(np.hypot(*course), 1e-12)
    way = aim * treadmill(legs, placed, step, aim)
    if is_gait:
        return way
    if np.hypot(*course) < _SURE or np.hypot(*way) < 0.5 * legs[0].length:
        return np.zeros(2)
    down = [footfalls(leg, placed, step, -way, way) for leg in legs]
    in_turn = np.any(down, axis=0).mean() > 1.5 * np.mean(down)
    return way * (in_turn and len(runs_of(down[0], loops=True)) == 1)


def _stir(body: Body, recording: Recording) -> float:
    shapes = cycles.shapes_of(body.rig, body.legs, body.placed_in(recording))
    return float(np.linalg.norm(shapes - shapes.mean(axis=0), axis=1).max())


def _stands(clip: ClipPlan) -> bool:
    length = clip.end - clip.start
    return length > 0.5 and all(sum(b - a for a, b in x) > 0.95 * length for x in clip.contacts)
