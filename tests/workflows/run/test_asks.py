from pathlib import Path

import numpy as np
import pytest
from bots import write_bot

import gofish_sim
from gofish_sim import InputError, RunError, action_mask, ask_of, observation, strategy

pytestmark = pytest.mark.usefixtures("no_reports")
FIRST, LAST = "return legal_asks(view)[0]", "return legal_asks(view)[-1]"


@pytest.mark.parametrize("rules", ["wocg", "authors"])
def test_the_asks_are_those_of_the_replay_however_the_run_is_held(rules):
    options = {"strategies": ["random", "memory:span=4"], "rules": rules, "players": 3, "games": 60, "jobs": 1}
    stored = gofish_sim.run(**options, out="run")
    asks = stored.asks([41, 7, 8, 7, 59])
    assert asks.game.unique().tolist() == [7, 8, 41, 59]
    for number, rows in asks.groupby("game"):
        game = gofish_sim.replay("run", number).to_dict()
        assert rows[list(game["asks"][0])].to_dict("records") == game["asks"]
        assert rows.ask.tolist() == list(range(1, len(rows) + 1)) and set(rows.ending) == {game["ending"]}
        for row in rows.drop_duplicates("asker").itertuples():
            assert (row.strategy, row.final_books) == (game["strategies"][row.asker], game["books"][row.asker])
            assert row.share == (row.asker in game["winners"]) / len(game["winners"])
    assert ("suit" in asks) == (rules == "authors")
    for other in (gofish_sim.run(**options), gofish_sim.load("run")):
        assert other.asks(np.array([7, 8, 41, 59])).equals(asks)
    assert len(stored.asks()) == stored.games.asks.sum()
    assert stored.asks([]).dtypes.equals(asks.dtypes)


def test_a_policy_sees_the_same_compiled_in_plain_python_and_in_the_table():
    def policy(view, mind, rng):
        seen, mask, total = observation(view), action_mask(view), 0
        for place in range(len(seen)):
            total += (place + 1) * int(seen[place] * 1024)
        return ask_of(view, np.flatnonzero(mask)[total % int(mask.sum())])

    for rules in ("pairs", "happy-families"):
        options = {"rules": rules, "players": 3, "games": 6, "jobs": 1, "switches": {"max_asks": 60}}
        runs = [gofish_sim.run([strategy(compiled=each)(policy), "random"], **options) for each in (True, False)]
        assert runs[0].to_dict()["digest"] == runs[1].to_dict()["digest"]
        asks = runs[0].asks().query("strategy == 'policy'")
        seen, masks = asks.loc[:, "hand_0":].to_numpy(), asks.filter(like="legal_").to_numpy()
        totals = (seen * 1024).astype(int) @ np.arange(1, seen.shape[1] + 1)
        chosen = [np.flatnonzero(mask)[total % mask.sum()] for mask, total in zip(masks, totals, strict=True)]
        assert asks.action.tolist() == chosen != []


def test_a_loaded_run_runs_only_named_code_and_only_if_it_plays_the_same():
    bot = write_bot("bot.py", FIRST, compiled=False, above="open('ran', 'w').close()")
    asks = gofish_sim.run([bot, "random"], games=20, jobs=1, out="run").asks()
    Path("ran").unlink()
    loaded = gofish_sim.load("run")
    with pytest.raises(InputError, match=r"strategies=\["):
        loaded.asks()
    assert not Path("ran").exists()
    assert loaded.asks(strategies=bot).equals(asks)
    for body in (LAST, "raise ValueError"):
        write_bot("bot.py", body, compiled=False)
        with pytest.warns(match="has changed"), pytest.raises(RunError, match="came out differently"):
            loaded.asks(strategies=[bot])


def test_a_changed_global_is_noticed():
    place = [0]
    bot = strategy(compiled=False)(lambda view, mind, rng: gofish_sim.legal_asks(view)[place[0]])
    results = gofish_sim.run([bot, "random"], games=20, jobs=1)
    place[0] = -1
    with pytest.raises(RunError, match="Game 0 came out differently"):
        results.asks()


def test_a_forfeited_game_has_the_asks_before_its_fault():
    bot = write_bot("bot.py", f"assert view.hand[0] < 2\n{FIRST}", compiled=False)
    results = gofish_sim.run([bot, "random"], games=40, jobs=1, on_fault="forfeit")
    games, asks = results.games, results.asks()
    assert 0 < (games.ending == "forfeit").sum() < 40 and 0 in set(games.asks)
    assert asks.groupby("game").size().reindex(games.game, fill_value=0).tolist() == games.asks.tolist()
    forfeited = asks[asks.ending == "forfeit"]
    assert forfeited.share.tolist() == (forfeited.strategy == "random").tolist() != []


def test_more_asks_than_memory_would_hold_are_refused():
    results = gofish_sim.run("random", rules="authors", players=6, games=6000, jobs=1)
    with pytest.raises(InputError, match="fewer games"):
        results.asks()


@pytest.mark.parametrize("games", [[10], -1, range(10**15), [1.5], [True], "longest"])
def test_a_game_that_was_not_played_is_refused(games):
    with pytest.raises(InputError, match="A game's number"):
        gofish_sim.run("random", games=10, jobs=1).asks(games)
