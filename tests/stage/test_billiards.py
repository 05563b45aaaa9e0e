"""The billiards scene, with its break at 10 m/s."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pytest

import behavior_addon as behavior
from behavior_addon.space.arrays import Array
from runs import fired, norm, positions, velocities

RADIUS = 0.0286
CLOTH = np.array([1.27, 0.635])
POCKETS = np.array([(x, y) for x in (-1.3, 0, 1.3) for y in (-0.675, 0.675)])


@dataclass
class Game:
    motion: behavior.Simulation
    position: Array  # (frames, 16, 3)
    speed: Array  # (frames, 16)
    on_table: Array  # (frames, 16)

    def frames_of(self, event):
        return [frame for frame, _ in fired(self.motion, event)]


@cache
def played(seed):
    """The whole default take, or for another seed, the break and the next stroke."""
    motion = behavior.simulate("billiards", seed=seed, frames=None if seed == 1 else (1, 200))
    assert motion.classes == ("Ball",) * 16 + ("Stick",)
    position = positions(motion)[:, :16]
    present = np.array([motion.present(frame)[:16] for frame in motion.frames])
    speed = norm(velocities(motion)[:, :16]) * present
    return Game(motion, position, speed, present & (position[..., 2] > 0))


@pytest.fixture(params=[1, 2, 3])
def game(request):
    return played(request.param)


def to_a_pocket(points):
    return norm(points[..., None, :2] - POCKETS).min(axis=-1)


def test_balls_never_overlap(game):
    gaps = norm(game.position[:, :, None] - game.position[:, None]) + np.eye(16)
    assert gaps[game.on_table[:, :, None] & game.on_table[:, None]].min() > 0.99 * 2 * RADIUS


def test_the_break_tunnels_through_nothing(game):
    """The white ball covers seven diameters in a tick, and still the front ball takes the blow."""
    strike = game.frames_of("strike")[0]
    assert game.speed[strike, 0] > 9.8
    assert game.position[strike : strike + 6, 0, 0].max() < 0.635
    assert (norm(game.position[strike + 24] - game.position[0]) > RADIUS).sum() >= 13


def test_balls_leave_the_cloth_only_by_a_pocket(game):
    points = game.position[game.on_table]
    assert points[:, 2] == pytest.approx(RADIUS)
    beyond = (np.abs(points[:, :2]) > CLOTH - RADIUS + 1e-6).any(axis=1)
    assert (to_a_pocket(points[beyond]) < 0.14).all()
    last_seen = game.position[:-1][game.on_table[:-1] & ~game.on_table[1:]]
    assert len(last_seen) == len(game.frames_of("dropIn"))
    assert (to_a_pocket(last_seen) < 0.14).all()


def test_energy_comes_only_from_the_stick(game):
    rises = np.flatnonzero(np.diff((game.speed**2).sum(axis=1)) > 1e-9) + 1
    assert len(rises) >= 2
    assert set(rises.tolist()) <= set(game.frames_of("strike"))


def test_no_move_starts_while_a_ball_rolls(game):
    starts, strikes = game.frames_of("startMove"), game.frames_of("strike")
    assert len(starts) == len(strikes) >= 2
    for start, strike in zip(starts, strikes, strict=True):
        assert not game.speed[start - 1 : strike].any()


def test_the_stick_is_at_the_white_ball_as_it_strikes(game):
    for strike in game.frames_of("strike"):
        white, *_, stick = game.motion.positions(strike)
        assert norm(stick - white) == pytest.approx(0.7 + RADIUS, abs=0.002)


def test_the_default_take_pockets_balls_puts_the_white_one_back_and_ends_at_rest():
    game = played(1)
    assert len(game.frames_of("strike")) == 6
    assert not game.speed[-1].any()
    assert (~game.on_table[-1, 1:]).sum() >= 2
    assert not game.on_table[:, 0].all()
    for frame in game.frames_of("putBack"):
        assert game.on_table[frame, 0]
        assert norm(game.position[frame, 0]) < 0.3
    assert game.frames_of("putBack")


def test_the_white_ball_is_put_back_beside_a_ball_that_lies_in_the_middle():
    text = behavior.to_text(behavior.load("billiards")) + (
        "\nthread InTheWay for Ball, while serial == 5:\n"
        "    wait for Ball.dropIn\n"
        "    teleport((0, 0, radius))\n"
    )
    without_a_break = behavior.parse(text.replace("times(world.startMove) == 1", "false"))
    motion = behavior.simulate(without_a_break, frames=(1, 72), params={"blunder": 1})
    ((frame, _),) = fired(motion, "putBack")
    white, black = motion.positions(frame + 1)[[0, 5]]
    assert black == pytest.approx((0, 0, RADIUS))
    assert 2 * RADIUS < norm(white - black) < 5 * RADIUS
