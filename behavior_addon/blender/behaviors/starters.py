"""The texts that New starts from. Each moves its object at once."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Starter:
    label: str
    tooltip: str
    name: str
    content: str


_STEERING = """format 1
about "Say here what this behavior does"

param speed = 2 m/s, min 0, fits size, "Top speed"
slot goal: object, "Where to go"

actor:
    planar = true
    max_speed = speed

behavior Moving:
    if present(goal):
        arrive(goal)
    else:
        wander()
        stay_near(8 * size)
"""

_THREAD = """format 1
about "Hop about, and rest between the cues 'rest' and 'go'"

param height = 0.6 m, min 0.001, fits size, "How high it hops"

thread Hopping:
    loop:
        request hop
        launch(speed=sqrt(26 * height), angle=60 deg, turn=random(10, 70))
        wait 0.1 s

# This changes what the actor does with no edit to Hopping. Try its buttons under Cues.
thread Resting:
    loop:
        wait for cue rest
        block hop until cue go
"""

_SCRIPT = """format 1
about "Patrol a square, and bolt from an intruder"

param pace = 2 m/s, min 0, fits size, "How fast it patrols"
slot intruder: objects, "What to bolt from"

actor:
    planar = true

script Patrol:
    loop:
        uniform(speed=pace, duration=2 s)
        circular(radius=size / 2, rate=180 deg/s, turns=0.25)
    on proximity of intruder within 3 * size:
        jump to Bolt

script Bolt:
    uniform(speed=3 * pace, duration=1 s)
    jump to Patrol
    constraints:
        keep_away(intruder, 10 * size)
"""

_MACHINE = """format 1
about "Roam and rest, and go home between the cues 'home' and 'go'"

param speed = 2 m/s, min 0, fits size, "Top speed"

actor:
    planar = true
    max_speed = speed

machine Day:
    state Out:
        # Suspended, it later carries on where it was. Try its buttons under Cues.
        go to Home on cue home, suspend
        state Roaming:
            wander()
            stay_near(8 * size)
            go to Resting after random(2, 4), blend 0.5 s
        state Resting:
            brake()
            go to Roaming after 1 s
    state Home:
        arrive(home)
        go to Out on cue go
"""

_RELATIONS = """format 1
about "Graze, and bolt from a threat"

param speed = 2 m/s, min 0, fits size, "Top speed"
slot threat: objects, "What to bolt from"

actor:
    planar = true
    max_speed = speed

relation Graze:
    wander(speed=speed / 2)
    stay_near(8 * size)

relation Fear from threat, at least 1 s:
    sense sight(5 * size, angle=300 deg)
    flee(sight.point)
    suspend Graze while active
"""

STARTERS = {
    "STEERING": Starter("Steering", "Forces that act all the time", "my_behavior", _STEERING),
    "THREAD": Starter("Thread", "Rules that request, wait for and block", "my_thread", _THREAD),
    "SCRIPT": Starter("Script", "Commands in order, with handlers", "my_script", _SCRIPT),
    "MACHINE": Starter("Machine", "States, and what changes them", "my_machine", _MACHINE),
    "RELATIONS": Starter("Relations", "Reactions to what it senses", "my_relations", _RELATIONS),
}
