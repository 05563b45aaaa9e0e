import importlib.util
import re
import subprocess
import sys
from pathlib import Path

import pytest

import behavior_addon as behavior
from behavior_addon.vocabulary.registry import WORDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(language):
    return [
        pytest.param(code, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, code in enumerate(
            re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.S)
        )
    ]


@pytest.mark.parametrize("text", examples("behavior"))
def test_a_text_in_the_docs_moves_its_actors(text):
    if behavior.parse(text).is_for_others:
        text = text.replace("slot fire: prop", "set:\n    fire = box(at=(2, 0, 0))")
    motion = behavior.simulate(behavior.parse(text))
    moved = (motion.positions(24) != motion.positions(1)).any(axis=1)
    assert moved.any()
    assert moved[motion.present(1)].all()


@pytest.mark.parametrize("code", examples("python"))
def test_a_script_in_the_docs_runs(code):
    if "import bpy" in code:
        code = f"import behavior_addon\nbehavior_addon.register()\n{code}import os\nos._exit(0)"
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, timeout=100
    )
    assert done.returncode == 0, done.stderr


def test_the_generated_reference_and_stub_are_up_to_date():
    spec = importlib.util.spec_from_file_location("reference", ROOT / "scripts" / "reference.py")
    spec.loader.exec_module(reference := importlib.util.module_from_spec(spec))
    for path, content in reference.GENERATED.items():
        assert path.read_text("utf-8") == content(), "Run: python3 scripts/dev.py docs"


def test_every_word_and_parameter_is_explained():
    for word in WORDS.values():
        assert word.doc, word.name
        assert all(parameter.doc for parameter in word.parameters.values()), word.name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
