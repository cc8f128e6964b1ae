"""`play --tutorial` teaches whatever rules are chosen."""

import re

import pytest
from commands import invoke
from generated import variants
from hypothesis import given, settings
from tables import tournament_of

from gofish_sim.game.presets import PRESETS
from gofish_sim.reports.rules import has_pond
from gofish_sim.workflows.play import prepared_deal

ENTER = "\n" * 30
LESSONS = ["Asking", "A hit", "Going fishing", "A lucky draw", "A book", "The ending"]
SHOWN_BY = {
    "A hit": r"You ask .* and get",
    "Going fishing": r"Go fish! You draw",
    "A miss": r"You ask .* and miss",
    "A lucky draw": r"You ask .* A lucky draw",
    "A book": r"You lay down a book",
    "The ending": r"The game ends",
}


def titles(has_pond, lucky_draw):
    return {*LESSONS, "A miss"} - {
        "A miss" if has_pond else "Going fishing",
        not (has_pond and lucky_draw) and "A lucky draw",
    }


def taught(screen):
    """Each lesson's title, with what was on the screen between the last prompt and it."""
    found = re.finditer(r"\d of \d: ([\w ]+\w) ", screen)
    return {each[1]: screen[: each.start()].rpartition("Your ask>")[2] for each in found}


@pytest.mark.parametrize(
    "options",
    [
        *(["--rules", name] for name in PRESETS),
        ["--players", 6],
        ["--set", "hit_continues=false", "--set", "hand_over=one", "--set", "next_player=asked", "--players", 3],
        ["--set", "must_hold=false", "--set", "winner=first-out", "--set", "ranks=8"],
        ["--set", "ask_for=card", "--set", "ask_whom=left", "--set", "book_continues=true", "--players", 3],
    ],
    ids=str,
)
def test_each_lesson_follows_the_thing_that_it_explains(options):
    result = invoke("play", "--tutorial", *options, input=ENTER)
    lessons = taught(result.stdout)
    assert set(lessons) == titles(options[1] not in ("authors", "happy-families"), "solitaire365" not in options)
    assert all(re.search(SHOWN_BY.get(title, ""), before) for title, before in lessons.items())
    assert result.exit_code == 0 and "Play a real game now?" in result.stdout


@settings(max_examples=15)
@given(variants(max_asks=60))
def test_any_rules_are_taught_in_full(variant):
    with open("house.toml", "w") as file:
        file.write(variant.toml())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(prepared_deal, "MOST_DEALS", 5)  # so some lessons will have to be given in words
        result = invoke("play", "--tutorial", "--rules", "house.toml", "--players", variant.players, input=ENTER)
    pond = has_pond(tournament_of(variant).rules, variant.players)
    assert set(taught(result.stdout)) == titles(bool(pond), variant.switches["lucky_draw"])
    assert result.exit_code == 0 and "Play a real game now?" in result.stdout


def test_another_ask_is_turned_back_and_the_lesson_goes_on():
    start = invoke("play", "--tutorial", input="").stdout
    wanted = re.search(r"type (\w+),", start)[1]
    other = next(face for face in re.findall(r"\[(\w+)", start) if not wanted.startswith(face.lower()))
    screen = invoke("play", "--tutorial", input=f"{other}\n{wanted}\nquit\n").stdout
    assert "this lesson needs another" in screen and f"1. You ask the bot for {wanted} and get" in screen
    assert "You left the tutorial." in screen
