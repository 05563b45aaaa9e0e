import behavior_addon as behavior
from behavior_addon import assign, machines, name, statements, words

TEXT = """format 1

actor Cow

machine Grazing:
    input hunger = 1
    control haste = 1, min 0, max 2
    output aim: vector

machine Day for Cow, every 0.5, while true, parallel, scxml, idle:
    output pace
    integrate pace by min
    run Grazing(hunger = 2), as Lunch
    state Mood, priority 2:
        var visits = 0, kept
        start in Back
        history Back, deep, else Calm
        integrate pace = 3
        state Calm:
            wander()
            on entry:
                raise world.moo
            go to Mood.Done and Lunch on moo or cue bell when true after 2 by chance 0.5, priority 1, blend 1, suspend, restart, inside:
                visits = 1
            stay on moo
            thread Chewing:
                request moo
        state Done, final:
            signals:
                slow = window(speed, 3)
        then:
            pace = 1

signals for Cow:
    each interval(true, false):
        n = counter(in(true, true))
"""  # noqa: E501


def built():
    builder = behavior.Builder()
    cow = builder.actor("Cow")
    builder.machine(
        "Grazing",
        machines.input_("hunger", 1),
        machines.control("haste", 1, minimum=0, maximum=2),
        machines.output("aim", "vector"),
    )
    go = machines.go(
        "Mood.Done",
        "Lunch",
        on=["moo", "cue bell"],
        when=True,
        after=2,
        chance=0.5,
        priority=1,
        blend=1,
        suspend=True,
        restart=True,
        inside=True,
        do=[assign("visits", 1)],
    )
    calm = machines.state(
        "Calm",
        words.wander(),
        machines.on("entry", statements.raise_("world.moo")),
        go,
        machines.go(on="moo"),
        machines.thread("Chewing", statements.sync(request="moo")),
    )
    done = machines.signals(assign("slow", words.window(name("speed"), 3)))
    mood = machines.state(
        "Mood",
        machines.var("visits", 0, kept=True),
        machines.start_in("Back"),
        machines.history("Back", "Calm", deep=True),
        machines.integrate("pace", 3),
        calm,
        machines.state("Done", done, final=True),
        machines.on("then", assign("pace", 1)),
        priority=2,
    )
    lines = (
        machines.output("pace"),
        machines.integrate("pace", by="min"),
        machines.run("Grazing", as_="Lunch", hunger=2),
        mood,
    )
    builder.machine(
        "Day", *lines, actor=cow, parallel=True, scxml=True, every=0.5, while_=True, idle=True
    )
    count = assign("n", words.counter(words.in_(True, True)))
    builder.signals(machines.task("each", words.interval(True, False), count), actor=cow)
    return builder.document()


def test_python_and_text_give_one_document_which_prints_as_that_text_and_runs():
    assert built().items == behavior.parse(TEXT).items
    assert behavior.to_text(built()) == TEXT.replace("hunger = 2", "hunger=2")
    assert behavior.simulate(built()).signal("n", 4).tolist() == [3]


def test_comments_inside_states_survive_printing():
    text = "format 1\n\nmachine M:\n    # up\n    state A:  # by\n        go to A after 1  # too\n"
    assert behavior.to_text(behavior.parse(text)) == text
