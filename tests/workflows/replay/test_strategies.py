"""`replay` runs a user's strategy only if the user names it or confirms it, and says when it has changed."""

import json
import shutil
from pathlib import Path

import pexpect
import pytest
from commands import GOFISH, invoke, invoke_json

import gofish_sim

BOT = """
import pathlib
from gofish_sim import legal_asks, strategy

pathlib.Path("it-ran").touch()

@strategy(compiled=False, place={place})
def {name}(view, mind, rng):
    print("thinking")
    return legal_asks(view)[{pick}]
"""


pytestmark = pytest.mark.usefixtures("no_reports")


def write_bot(file, pick="mind.place", place=0, name="bot"):
    Path(file).parent.mkdir(exist_ok=True)
    Path(file).write_text(BOT.format(pick=pick, place=place, name=name))


def store(*strategies):
    results = gofish_sim.run(strategies, games=6, jobs=1, out="run")
    Path("it-ran").unlink(missing_ok=True)
    return results.games


def test_a_file_that_is_not_named_is_not_run():
    write_bot("my bot.py")
    store("my bot.py:place=-1", "random")
    refused = invoke("replay", "run", 0, input="y\n")
    assert refused.exit_code == 2 and "--strategy 'my bot.py'" in refused.stderr
    assert not Path("it-ran").exists()
    told = invoke_json("replay", "run", 0, "--strategy", "my bot.py")
    assert told["matches_stored"] and "my bot.py:place=-1" in told["strategies"]


@pytest.mark.parametrize(
    ("name", "forgery", "status"),
    [("bot", {"built_in": True}, 2), ("bot", {"spec": "random"}, 2), ("random", {"built_in": True}, 1)],
)
def test_no_manifest_can_get_code_run(name, forgery, status):
    write_bot("bot.py", name=name)
    store("bot.py")
    manifest = json.loads(Path("run/manifest.json").read_text())
    manifest["strategies"][0] |= forgery
    Path("run/manifest.json").write_text(json.dumps(manifest))
    result = invoke("replay", "run", 0)
    assert result.exit_code == status and "damaged" not in result.stderr
    assert not Path("it-ran").exists()


def test_stored_source_does_not_stand_in_for_a_missing_file():
    write_bot("bot.py")
    store("bot.py")
    Path("bot.py").rename("moved.py")
    with pytest.raises(gofish_sim.InputError, match="is not there now"):
        gofish_sim.replay("run", 0, confirm=lambda path: True)
    assert not Path("it-ran").exists()
    assert invoke_json("replay", "run", 0, "--strategy", "moved.py")["matches_stored"]


@pytest.mark.parametrize(("answer", "status"), [("", 2), ("y", 0)])
def test_a_terminal_is_asked(answer, status):
    write_bot("bot.py")
    store("bot.py")
    terminal = pexpect.spawn(GOFISH[0], [*GOFISH[1:], "replay", "run", "0"], encoding="utf-8", timeout=300)
    terminal.expect_exact("Run it? [y/N]")
    assert str(Path("bot.py").absolute()) in terminal.before and not Path("it-ran").exists()
    terminal.sendline(answer)
    terminal.expect(pexpect.EOF)
    assert (terminal.wait(), Path("it-ran").exists()) == (status, status == 0)


def test_only_the_seated_strategies_are_needed():
    write_bot("bot.py")
    games = store("bot.py", "random", "memory")
    without = games.index[(games["strategy_0"] != "bot.py") & (games["strategy_1"] != "bot.py")]
    assert invoke_json("replay", "run", without[0])["matches_stored"]
    assert not Path("it-ran").exists()


def test_strategies_of_one_name_are_told_apart():
    write_bot("ann/bot.py", pick=0, name="random")
    write_bot("ben/bot.py", pick=-1, name="random")
    games = store("ann", "ben", "random")
    shutil.move("ann", "elsewhere")
    for game in games.index:
        assert gofish_sim.replay("run", game, strategies=["ben", "elsewhere"]).differences == []
    both = games.index[(games["strategy_0"] != "random") & (games["strategy_1"] != "random")][0]
    assert "--strategy ben/bot.py" in invoke("replay", "run", both, "--strategy", "elsewhere").stderr


def test_a_changed_default_is_noted_and_the_stored_value_is_used():
    write_bot("bot.py", place=0)
    store("bot.py", "random")
    write_bot("bot.py", place=-1)
    result = invoke("replay", "run", 0, "--strategy", "bot.py")
    assert result.exit_code == 0
    assert "The source of bot.py has changed" in result.stdout and "matches the stored game" in result.stdout


def test_a_replay_that_differs_says_how_and_fails():
    write_bot("bot.py", pick=0)
    games = store("bot.py", "random")
    write_bot("bot.py", pick=-1)
    result = invoke("replay", "run", 0, "--strategy", "bot.py", "--json")
    told = json.loads(result.stdout)
    assert (result.exit_code, told["matches_stored"], told["changed_sources"]) == (1, False, ["bot.py"])
    assert f"asks was {games['asks'][0]}, now {len(told['asks'])}" in result.stderr


def test_a_failure_shows_a_seat_nobodys_hand():
    write_bot("bot.py")
    store("bot.py")
    write_bot("bot.py", pick=999)
    whole, seat = (invoke("replay", "run", 0, "--strategy", "bot.py", *more) for more in ([], ["--seat", 1]))
    assert whole.exit_code == seat.exit_code == 1
    assert "hand=" in whole.stderr and "hand=" not in seat.stderr


def test_a_function_is_passed_from_python():
    @gofish_sim.strategy(compiled=False)
    def memory(view, mind, rng):
        return gofish_sim.legal_asks(view)[0]

    store(memory, "random")
    with pytest.raises(gofish_sim.InputError, match="strategies="):
        gofish_sim.replay("run", 0)
    assert gofish_sim.replay("run", 0, strategies=memory).differences == []


def test_two_strategies_from_one_factory_are_told_apart():
    Path("pair.py").write_text(
        "from gofish_sim import legal_asks, strategy\n"
        "def make(place):\n"
        "    return strategy(compiled=False)(lambda view, mind, rng: legal_asks(view)[place])\n"
        "bold, shy = make(0), make(-1)\n"
    )
    store("pair.py")
    assert invoke_json("replay", "run", 0, "--strategy", "pair.py")["matches_stored"]
