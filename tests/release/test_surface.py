"""The public names, flags and JSON keys of each release remain. `surface.json` is never regenerated."""

import inspect
import json
import shutil
from pathlib import Path

import pytest
import typer.main
from commands import invoke_json

import gofish_sim
from gofish_sim.cli.app import app

FIRST = Path(__file__).parent / "format_1"
SURFACE = json.loads((FIRST / "surface.json").read_text())
each_release = pytest.mark.parametrize(
    "surface", [json.loads(path.read_text()) for path in sorted(FIRST.parent.glob("format_*/surface.json"))]
)
TYPED = {
    "run": "run random memory:span=5 counting expert --games 60 --no-save",
    "compare": "compare counting expert --games 60 --no-save",
    "study": "study --vary players=2,3 --set ranks=9 --strategy memory:span=4 --strategy random --games 60 --no-save",
    "tune": "tune bot.py --games 2000 --generations 2 --no-save",
    "replay": "replay run 0",
    "check": "check bot.py --rules pagat --players 2 --games 20",
    "rules": "rules",
    "strategies": "strategies",
    "study --dry-run": "study study.toml --dry-run",
    "study list": "study",
}


def keys(value, at=""):
    if isinstance(value, dict):
        return {key for name, child in value.items() for key in {f"{at}.{name}"} | keys(child, f"{at}.{name}")}
    return {key for child in value for key in keys(child, at)} if isinstance(value, list) else set()


@each_release
def test_names_and_arguments(surface):
    assert set(surface["names"]) <= set(gofish_sim.__all__)
    for name, members in surface["names"].items():
        value = getattr(gofish_sim, name)
        if inspect.isfunction(value):
            now = {f"{each.name} {each.kind.name}": each for each in inspect.signature(value).parameters.values()}
            positional = [each for each in members if "POSITIONAL" in each]
            assert set(members) <= set(now) and list(now)[: len(positional)] == positional, name
            assert all(now[added].default is not inspect.Parameter.empty for added in set(now) - set(members)), name
        else:
            assert set(members) <= set(dir(value)), name


@each_release
def test_flags(surface):
    commands = typer.main.get_command(app).commands
    for name, flags in surface["flags"].items():
        assert set(flags) <= {flag for each in commands[name].params for flag in each.opts}, name


@pytest.mark.parametrize("command", SURFACE["json"])
def test_json_keys(command):
    shutil.copytree(FIRST, ".", dirs_exist_ok=True)
    assert set(SURFACE["json"][command]) - keys(invoke_json(*TYPED[command].split())) == set()
