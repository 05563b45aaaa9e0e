"""Write an SCXML chart that needs no script as a machine, with a thread that sends it events."""

import re
from xml.etree import ElementTree

_STATES = ("state", "parallel", "final")


class UnsupportedError(Exception):
    """The chart needs a data model."""


def _tag(element):
    return element.tag.rpartition("}")[2]


def _children(element, *tags):
    return [child for child in element if _tag(child) in tags]


class Converted:
    """The nth of `events` is sent during frame n + 1, and the machine takes it on the next."""

    def __init__(self, path, events):
        root = ElementTree.parse(path).getroot()
        everything = [x for x in root.iter() if _tag(x) in (*_STATES, "history")]
        for number, element in enumerate(everything):
            element.attrib.setdefault("id", f"nameless {number}")
        self._names = {x.get("id"): f"S{number}" for number, x in enumerate(everything)}
        self.ids = {name: id_ for id_, name in self._names.items()}
        self._parents = {child: parent for parent in root.iter() for child in parent}
        sent = [x.get("event") for x in root.iter() if _tag(x) in ("raise", "send")]
        done = [f"done.state.{id_}" for id_ in self._names]
        self._events = {x: f"e{n}" for n, x in enumerate(dict.fromkeys([*events, *sent, *done]))}
        lines = ["format 1", "machine Chart, scxml:", *self._inside(root), "thread Sending:"]
        for event in events:
            lines += ["    wait for tick", f"    request {self._events[event]}"]
        self.text = "\n".join(lines) + "\n"

    def _targets(self, ids):
        return " and ".join(self._names[id_] for id_ in ids.split())

    def _inside(self, state):
        lines = [f"start in {self._targets(state.get('initial'))}"] if state.get("initial") else []
        for child in state:
            tag = _tag(child)
            if tag in _STATES:
                option = "" if tag == "state" else f", {tag}"
                lines += [f"state {self._names[child.get('id')]}{option}:", *self._inside(child)]
            elif tag == "initial":
                lines.append(f"start in {self._default(child)}")
            elif tag == "history":
                line = f"history {self._names[child.get('id')]}"
                line += ", deep" * (child.get("type") == "deep")
                lines.append(f"{line}, else {self._default(child)}" if len(child) else line)
            elif tag == "transition":
                lines += self._transition(child)
            elif tag in ("onentry", "onexit"):
                lines += [f"on {tag[2:]}:", *self._content(child)]
            elif len(child) or tag != "datamodel":
                raise UnsupportedError(tag)
        if _tag(state) == "final":
            lines += ["on entry:", *self._done(self._parents[state])]
        return [f"    {line}" for line in lines]

    def _default(self, element):
        (transition,) = _children(element, "transition")
        if self._content(transition):
            raise UnsupportedError("content in a default transition")
        return self._targets(transition.get("target"))

    def _done(self, parent):
        if _tag(parent) == "scxml":
            return []
        lines = [f"    raise {self._events['done.state.' + parent.get('id')]}"]
        if _tag(outer := self._parents[parent]) == "parallel":
            event = self._events["done.state." + outer.get("id")]
            lines += [f"    if ended({self._names[outer.get('id')]}):", f"        raise {event}"]
        return lines

    def _transition(self, element):
        line = f"go to {self._targets(element.get('target'))}" if element.get("target") else "stay"
        if patterns := element.get("event", "").split():
            heard = [
                x for name, x in self._events.items() if any(_matches(p, name) for p in patterns)
            ]
            if not heard:
                return []
            line += f" on {' or '.join(heard)}"
        if condition := element.get("cond"):
            line += f" when {self._condition(condition)}"
        line += ", inside" * (element.get("type") == "internal")
        return [f"{line}:", *self._content(element)]

    def _condition(self, text):
        if text in ("true", "false"):
            return text
        if not (found := re.fullmatch(r"(!?)In\(['\"](.*)['\"]\)", text.strip())):
            raise UnsupportedError(text)
        return f"{'not ' * bool(found[1])}active({self._names[found[2]]})"

    def _content(self, element):
        lines = []
        for child in element:
            is_internal = _tag(child) == "send" and child.get("target") in (
                "#_internal",
                "_internal",
            )
            if _tag(child) == "raise" or is_internal:
                lines.append(f"    raise {self._events[child.get('event')]}")
            elif _tag(child) != "log":
                raise UnsupportedError(_tag(child))
        return lines


def _matches(pattern, name):
    prefix = pattern.removesuffix("*").removesuffix(".")
    return not prefix or f"{name}.".startswith(f"{prefix}.")
