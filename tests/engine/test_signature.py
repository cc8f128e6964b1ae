"""The engine's signature. A change to one of these digests changes users' games: say why in the commit."""

import pytest

import gofish_sim

SIGNATURES = [
    ("f84ad02bb580479c", "random memory counting", "wocg", 2, 6000),
    ("6a68048f26fd829e", "random memory:span=6,denials=false counting", "solitaire365", 4, 3900),
    ("5acfdff45cdc98e0", "memory counting", "pairs", 3, 1200),
    ("2ef1bd4b86044159", "random memory counting", "openspiel", 10, 1000),
    ("01ea5ba0d3ba8cf5", "expert counting", "wocg", 2, 2000),
    ("ddf92dce1af37366", "expert memory", "pagat", 5, 900),
    ("e5a6ac6136b584ef", "search:rollouts=40 expert", "solitaire365", 2, 100),
]


@pytest.mark.parametrize(("digest", "strategies", "rules", "players", "games"), SIGNATURES)
def test_the_games_are_what_they_were(digest, strategies, rules, players, games):
    results = gofish_sim.run(strategies.split(), rules=rules, players=players, games=games, seed=1)
    assert results.to_dict()["digest"] == digest
