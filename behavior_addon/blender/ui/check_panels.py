"""The button that explores the scene's logic, what it has found, and the rules that are broken."""

import bpy
from bpy.props import IntProperty, StringProperty
from bpy.types import Context, UILayout

from ...engine.checks.exploring import DEFAULT_BUDGET, explore
from ...engine.checks.findings import Exploration, Step
from ...engine.checks.watch import Breach
from ..session import prepared, session_of, uses_behaviors
from ..takes import reports
from . import fields
from .operators import Action
from .tabs import Tab, TreeTab

_MOST_STEPS = 12
_MOST_SITUATIONS = 2**30


class BEHAVIOR_OT_check(Action):
    """Look for unreachable states, blocked requests, deadlocks and the like, without simulating"""

    bl_idname, bl_label = "behavior.check", "Check Logic"
    bl_options = {"REGISTER"}
    budget: IntProperty(
        name="Budget",
        description="The most situations that one search may visit",
        default=DEFAULT_BUDGET,
        min=1,
        options={"SKIP_SAVE"},
    )

    def run(self, context: Context) -> None:
        program = prepared(context.scene).timeline.program
        found = explore(program, self.budget)
        session_of(context.scene).explored = program, found
        self.report({"WARNING" if found.problems else "INFO"}, found.summary)
        for area in context.screen.areas if context.screen else ():
            area.tag_redraw()


class BEHAVIOR_OT_go_to_breach(Action):
    """Select the first actor to break this rule, and show the frame on which it does"""

    bl_idname, bl_label, bl_options = "behavior.go_to_breach", "Go to Breach", {"INTERNAL"}
    actor: StringProperty()
    frame: IntProperty()

    def run(self, context: Context) -> None:
        if self.actor:
            reports.show_actor(context.scene, self.actor, self.frame)
        else:
            context.scene.frame_set(self.frame)


def _step(context: Context, layout: UILayout, number: int, step: Step) -> None:
    row, origin = layout.row(), step.origin
    fields.paragraph(context, row, f"{number}. {step.text}")
    if origin.line and origin.source in bpy.data.texts:
        button = row.operator("behavior.edit", text="", icon="TEXT", emboss=False)
        button.text, button.line = origin.source, origin.line
    elif origin.node:
        button = row.operator("behavior.edit", text="", icon="NODETREE", emboss=False)
        button.tree, button.node = origin.source, origin.node


def _exploration(context: Context, layout: UILayout, found: Exploration) -> None:
    fields.paragraph(context, layout, found.summary, "ERROR" if found.problems else "CHECKMARK")
    if found.is_spent:
        further = layout.operator("behavior.check", text="Search Further")
        further.budget = min(4 * found.budget, _MOST_SITUATIONS)
    for finding in found.findings:
        fields.problem(context, layout, finding.problem)
        column, steps = layout.column(align=True), list(enumerate(finding.trace, start=1))
        if steps:
            is_cut = len(steps) > _MOST_STEPS
            column.label(text="The last steps on the way there:" if is_cut else "The way there:")
        for number, step in steps[-_MOST_STEPS:]:
            _step(context, column, number, step)
    for problem in found.unexplored:
        fields.problem(context, layout, problem)


def _breach(context: Context, layout: UILayout, breach: Breach) -> None:
    box, rule = layout.box(), breach.rule
    fields.paragraph(context, box, f"Broken: {rule.about or rule.origin}", "ERROR")
    text = f"Frame {breach.frame}: {breach.actor or 'the world'}"
    button = box.operator("behavior.go_to_breach", text=text, icon="TIME", translate=False)
    button.actor, button.frame = breach.actor, breach.frame


def _draw(context: Context, layout: UILayout) -> None:
    session = session_of(context.scene)
    layout.enabled = uses_behaviors(context.scene)
    layout.operator("behavior.check", icon="VIEWZOOM")
    if session.exploration is not None:
        _exploration(context, layout, session.exploration)
    for breach in session.breaches:
        _breach(context, layout, breach)


class BEHAVIOR_PT_checks(Tab):
    bl_label, bl_options = "Checks", {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        _draw(context, self.layout)


class BEHAVIOR_PT_tree_checks(TreeTab):
    bl_label = "Checks"

    def draw(self, context: Context) -> None:
        _draw(context, self.layout)


CLASSES = (BEHAVIOR_OT_check, BEHAVIOR_OT_go_to_breach, BEHAVIOR_PT_checks, BEHAVIOR_PT_tree_checks)
