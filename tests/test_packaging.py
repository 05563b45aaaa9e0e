"""The extension's zip and the Python package, built and installed as a user would."""

import csv
import importlib.metadata
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.packaging

ROOT = Path(__file__).resolve().parents[1]
PIP = (sys.executable, "-m", "pip", "--disable-pip-version-check", "--no-cache-dir")
OFFLINE = ("--no-deps", "--no-index", "--no-build-isolation")

INSTALL_ZIP = """
import os, sys, traceback
try:
    import bpy
    import addon_utils

    bpy.ops.extensions.package_install_files(
        filepath=sys.argv[1], repo="user_default", enable_on_install=True
    )
    assert addon_utils.check("bl_ext.user_default.behavior_addon") == (True, True)
    assert callable(bpy.context.window_manager.behavior_api.parse)
    assert "behavior_addon" not in sys.modules, "an absolute import reached another copy"
except BaseException:
    traceback.print_exc()
    os._exit(1)
os._exit(0)
"""


def run(*command, cwd, **variables):
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name != "PYTHONPATH" and not name.startswith("GIT_")
    }
    done = subprocess.run(
        command, cwd=cwd, env=inherited | variables, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files_in(folder, pattern):
    return {path.relative_to(folder).as_posix() for path in folder.rglob(pattern)}


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A copy of the sources, so that builds see uncommitted work and leave nothing behind."""
    folder = tmp_path_factory.mktemp("checkout")
    for name in ("behavior_addon", "docs", "presets", "requirements", "scripts"):
        shutil.copytree(ROOT / name, folder / name)
    for name in (".gitignore", "LICENSE", "README.md", "blender_manifest.toml", "pyproject.toml"):
        shutil.copy(ROOT / name, folder)
    cache = folder / "behavior_addon" / "__pycache__"
    cache.mkdir(exist_ok=True)
    (cache / "stale.pyc").touch()
    return folder


@pytest.fixture(scope="module")
def extension(checkout):
    run(sys.executable, "scripts/dev.py", "build", cwd=checkout)
    (archive,) = (checkout / "dist").glob("*.zip")
    return Path(shutil.copy(archive, checkout.parent))


def test_the_zip_builds_with_no_packages_and_no_network(checkout):
    offline = {"PIP_NO_INDEX": "1", "PIP_CONFIG_FILE": os.devnull, "PIP_FIND_LINKS": ""}
    built = run(sys.executable, "-S", "scripts/dev.py", "build", cwd=checkout, **offline)
    with zipfile.ZipFile(checkout / built.strip()) as archive:
        assert "manual/docs/nodes.md" in archive.namelist()


def test_the_zip_holds_the_manual_as_pages_whose_links_lead_somewhere(extension, tmp_path):
    with zipfile.ZipFile(extension) as archive:
        archive.extractall(tmp_path)
    pages = {x: x.read_text("utf-8") for x in tmp_path.glob("manual/**/*.html")}
    assert len(pages) == len(list(ROOT.glob("docs/*.md"))) + 1
    for page, text in pages.items():
        for name, anchor in re.findall(r'(?:href|src)="([^":#]*)(?:#([^"]*))?"', text):
            target = (page.parent / name).resolve() if name else page
            assert target.exists(), (page.name, name)
            assert not anchor or f'id="{anchor}"' in pages[target], (page.name, name, anchor)


def test_the_zip_and_the_package_have_one_version(extension):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert extension.name == f"behavior_addon-{version}.zip"


def test_the_zip_holds_the_code_presets_manifest_and_licence_and_no_caches(checkout, extension):
    with zipfile.ZipFile(extension) as archive:
        names = set(archive.namelist())
    assert names >= {"blender_manifest.toml", "LICENSE", "presets/scenes/flock.behavior"}
    assert names >= files_in(checkout / "behavior_addon", "*.py")
    assert names >= files_in(checkout, "presets/*/*.behavior")
    assert not [name for name in names if "__pycache__" in name]


def test_blenders_own_validator_accepts_the_zip(extension, tmp_path):
    files = importlib.metadata.files("bpy")
    (validator,) = (file.locate() for file in files if file.name == "blender_ext.py")
    assert "Success" in run(sys.executable, validator, "validate", extension, cwd=tmp_path)


def test_the_zip_installs_and_offers_its_api(extension, tmp_path):
    command = (sys.executable, "-c", INSTALL_ZIP, extension)
    run(*command, cwd=tmp_path, BLENDER_USER_RESOURCES=str(tmp_path))


def wheel_built_from_the_sdist(checkout, scratch):
    run(sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", scratch, cwd=checkout)
    run(*PIP, "wheel", *OFFLINE, *scratch.glob("*.tar.gz"), cwd=scratch)
    (wheel,) = scratch.glob("*.whl")
    return wheel


def current_folder(checkout, scratch):
    return "."


def git_url(checkout, scratch):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    settings = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--no-verify", "-m", "Test"]):
        run("git", *settings, *step, cwd=checkout)
    return f"git+{checkout.as_uri()}"


@pytest.mark.parametrize("source", [wheel_built_from_the_sdist, current_folder, git_url])
def test_pip_gives_a_command_that_works_outside_the_checkout(source, checkout, tmp_path):
    site = tmp_path / "site"
    options = (*OFFLINE, "--no-compile", "--target", site)
    run(*PIP, "install", *options, source(checkout, tmp_path), cwd=checkout)
    assert files_in(site / "behavior_addon/presets", "*") == files_in(checkout / "presets", "*")
    assert (site / "behavior_addon/py.typed").exists()

    def behavior(arguments):
        command = shutil.which("behavior", path=site / "bin")
        return run(command, *arguments.split(), cwd=tmp_path, PYTHONPATH=str(site))

    assert "flock" in behavior("presets")
    behavior("simulate flock --frames 1..5 --tracks t.csv")
    with (tmp_path / "t.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {int(row["frame"]) for row in rows} == {1, 2, 3, 4, 5}
    assert "Bird" in {row["class"] for row in rows}
