"""What may be left out of a command, and the other forms that an argument may take."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest
from commands import invoke, invoke_json

import gofish_sim
from gofish_sim.cli.options import strategy_lists

BOT = """
import os, time
from gofish_sim import legal_asks, strategy
open("loaded", "w").close()

@strategy(compiled=False)
def first(view, mind, rng):
    while os.path.exists("hang"):
        time.sleep(0.01)
    return next(iter(legal_asks(view)))
"""


def refusal(*arguments):
    result = invoke(*arguments)
    assert result.exit_code == 2, result.stdout
    return result.stderr


@pytest.mark.usefixtures("no_reports")
class TestResuming:
    @pytest.mark.parametrize(
        "typed",
        [
            "memory:span=5 card-counting memory memory --seed 3 --rules solitaire365 --set ranks=9 --players 3",
            "memory counting memory --table",
        ],
    )
    def test_a_bare_resume_carries_on_with_the_stored_run(self, typed):
        begun = invoke_json("run", *typed.split(), "--games", 60, "--out", "out")
        assert invoke_json("run", "--out", "out", "--resume") == begun
        longer = invoke_json("run", "--out", "out", "--resume", "--games", 300)
        assert longer == invoke_json("run", *typed.split(), "--games", 300, "--no-save")

    @pytest.mark.parametrize(
        ("typed", "named"),
        [
            ("--seed 0", "the seed was 3, now 0"),
            ("--players 3", "players was 2, now 3"),
            ("--set ranks=9", "the rule ranks"),
            ("--table", "the table"),
            ("random", "the list of strategies"),
        ],
    )
    def test_what_is_given_and_differs_is_refused_with_a_command_that_works(self, typed, named):
        invoke_json("run", "memory", "counting", "--seed", 3, "--games", 20, "--out", "out")
        said = refusal("run", *typed.split(), "--out", "out", "--resume")
        assert named in said
        assert invoke_json(*shlex.split(said.partition("gofish-sim ")[2]))["seed"] == 3

    @pytest.mark.parametrize("claims_to_be_built_in", [False, True])
    def test_a_path_in_a_manifest_is_never_run(self, claims_to_be_built_in):
        Path("bot.py").write_text(BOT)
        invoke_json("run", "bot.py", "random", "--games", 4, "--jobs", 1, "--out", "out")
        Path("loaded").unlink()
        manifest = json.loads(Path("out/manifest.json").read_text())
        manifest["strategies"][0]["built_in"] = claims_to_be_built_in
        Path("out/manifest.json").write_text(json.dumps(manifest))
        assert "gofish-sim run bot.py random" in refusal("run", "--out", "out", "--resume")
        assert not Path("loaded").exists()

    def test_a_comparison_keeps_its_cap_and_margin(self):
        begun = invoke_json("compare", "memory", "memory", "--games", 100, "--margin", "0.1%", "--out", "out")
        assert invoke_json("compare", "memory", "memory", "--out", "out", "--resume") == begun

    def test_a_dry_run_with_no_folder_to_resume_asks_for_one(self):
        assert "name the run's folder" in refusal("study", "lucky-draw", "--dry-run", "--resume")


def test_a_margin_in_points_is_stated_as_it_was_understood():
    result = invoke("compare", "memory", "random", "--margin", 2, "--games", 2000, "--no-save")
    assert "The margin is 2 points" in " ".join(result.stdout.split())


def test_replay_finds_the_only_run_of_a_comparison(no_reports):
    gofish_sim.compare("memory", "random", games=20, out="out")
    assert invoke_json("replay", "out", 3) == invoke_json("replay", "out/match", 3)


@pytest.mark.parametrize("typed", ["replay out 0 --strategy bot.py", "play bot.py --seed 1"])
def test_a_bot_that_never_returns_is_given_up_on(typed, no_reports):
    Path("bot.py").write_text(BOT)
    gofish_sim.run("bot.py", games=2, jobs=1, out="out")
    Path("hang").touch()
    every_ask = "\n".join([*"A23456789JQK", "10"] * 20)
    result = invoke(*typed.split(), "--timeout", 0.2, input=every_ask)
    assert result.exit_code == 1 and "bot.py did not return" in result.stderr


def test_commas_separate_opponents_but_not_parameters_or_paths():
    Path("a,b.py").touch()
    whole = ["memory:span=5,denials=false", "a,b.py"]
    assert strategy_lists(["memory, counting", *whole]) == ["memory", "counting", *whole]
    assert (
        invoke_json("compare", "memory", "random", "--against", "memory,counting", "--games", 6, "--no-save")["players"]
        == 3
    )


def test_rules_takes_the_shared_options():
    (shown,) = invoke_json("rules", "--rules", "wocg", "--players", 2)["rules"]
    assert shown["switches"]["hand_size"] == 7
    assert "solitaire365" not in [each["name"] for each in invoke_json("rules", "--players", 6)["rules"]]
    assert "not 6" in refusal("rules", "solitaire365", "--players", 6)
    assert "once" in refusal("rules", "solitaire365", "--rules", "wocg")


def test_check_validates_jobs():
    assert "The number of jobs" in refusal("check", "random", "--jobs", 0)


def test_study_alone_lists_the_bundled_studies():
    listing, result = invoke_json("study"), invoke("study")
    assert listing == gofish_sim.list_studies() and all(each["title"] for each in listing["studies"])
    assert result.exit_code == 0 and "lucky-draw" in result.stdout
    assert "--vary" in refusal("study", "--games", 10)


def test_a_typo_leaves_no_folder_and_is_reported_before_an_unwritable_one():
    assert "Unknown strategy" in refusal("run", "nosuch") and not Path("results").exists()
    Path("results").touch()
    assert "Unknown strategy" in refusal("run", "nosuch")
    assert "Choose a folder with --out" in refusal("run", "--games", 6)


def test_python_arguments_take_their_usual_forms(no_reports, monkeypatch, tmp_path):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    results = gofish_sim.run("random", switches={"lucky_draw": np.False_}, games=2, jobs=-1, out="~/x")
    assert results.folder == tmp_path / "home" / "x"
    assert gofish_sim.load("~/x").to_dict()["rules"]["lucky_draw"] is False
    assert "The number of jobs" in refusal("run", "--jobs", -1)


@pytest.mark.parametrize("call", [gofish_sim.run, gofish_sim.study, gofish_sim.check])
def test_switches_must_be_a_dictionary(call):
    with pytest.raises(gofish_sim.InputError, match="switches maps each switch"):
        call("random", switches=["hand_size=5"])


def test_public_names_agree_with_each_other():
    assert gofish_sim.list_strategies() == invoke_json("strategies")
    assert issubclass(gofish_sim.Interrupted, KeyboardInterrupt)
    checkup = gofish_sim.check(strategies="random", rules="wocg", players=2, games=2, jobs=1)
    assert "<table" in checkup._repr_html_()
