"""`strategies` and `rules`."""

from importlib.metadata import EntryPoint
from pathlib import Path

import pytest
from commands import invoke, invoke_json

from gofish_sim.game.presets import PRESETS
from gofish_sim.game.rules import SWITCHES


def test_strategies_lists_the_built_ins_with_their_aliases_and_parameters():
    listed = {each["name"]: each for each in invoke_json("strategies")["strategies"]}
    assert {"random", "memory", "counting"} <= set(listed) and "card-counting" not in listed
    assert listed["memory"]["aliases"] == ["memory-tracking"]
    assert listed["memory"]["parameters"]["span"] == {"default": 10_000, "min": 0, "max": None}
    output = invoke("strategies").stdout
    assert all(text in output for text in ("card-counting", "denials=true", "any legal ask"))


def test_strategies_lists_installed_ones_even_if_one_is_broken(monkeypatch, tmp_path):
    source = 'from gofish_sim import strategy\n@strategy(greed=2)\ndef shark(view, mind, rng):\n    "Bite."\n'
    Path("listed_shark.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    points = [EntryPoint("shark", "listed_shark:shark", ""), EntryPoint("wreck", "listed_shark:missing", "")]
    monkeypatch.setattr("importlib.metadata.entry_points", lambda group: points)
    *_, shark, wreck = invoke_json("strategies")["strategies"]
    assert (shark["summary"], shark["origin"], list(shark["parameters"])) == ("Bite.", "listed_shark:shark", ["greed"])
    assert "missing" in wreck["error"]
    assert "Cannot load the installed strategy wreck" in invoke("strategies").stdout


def test_rules_lists_every_preset_switch_and_assumption():
    output, listing = invoke("rules").stdout, invoke_json("rules")
    assert all(word in " ".join(output.split()) for word in [*PRESETS, *SWITCHES, "wocg", "Solitaire365 as published"])
    assert max(map(len, output.splitlines())) <= 80
    assert [each["name"] for each in listing["rules"]] == list(PRESETS)
    assert [each["key"] for each in listing["switches"]] == list(SWITCHES)


def test_rules_shows_a_file_in_full():
    Path("house.toml").write_text('base = "solitaire365"\nplayers = [3, 5]\nrefill = 2\n')
    (house,) = invoke_json("rules", "house.toml", "--set", "ranks=9")["rules"]
    assert (house["name"], house["base"], house["players"]) == ("house", "solitaire365", [3, 5])
    assert [house["switches"][key] for key in ("refill", "ranks", "lucky_draw")] == [2, 9, False]
    assert "house, for 3 to 5 players" in invoke("rules", "house.toml").stdout


@pytest.mark.parametrize(
    ("arguments", "words"), [(["solitare"], "Did you mean 'solitaire365'"), (["--set", "book_size=3"], "not divide")]
)
def test_rules_refuses_what_does_not_exist_or_cannot_be_played(arguments, words):
    result = invoke("rules", *arguments)
    assert result.exit_code == 2 and words in result.stderr
