"""Print the tables of docs/ladder.md, or those named: `rungs`, `strangers`, `presets` and `search`."""

import sys
from pathlib import Path

import gofish_sim

SEED = 2026  # no tuning or training used it
TABLES = [("wocg", 2), ("solitaire365", 2), ("wocg", 4), ("solitaire365", 4)]
MATCHES = [("memory", "random"), ("counting", "memory"), ("expert", "memory"), ("expert", "counting")]
MATCHES += [("champion", "memory"), ("champion", "counting"), ("champion", "expert")]
STRANGERS = Path(__file__).with_name("strangers.py")
SIZES = {"wocg": 6, "pagat": 6, "solitaire365": 4, "openspiel": 10, "pairs": 6}
BUDGETS = {20: 20_000, 200: 12_000, 2000: 3000}  # rollouts: games


def cell(strategy: str, opponent: str, rules: str, players: int, games: int) -> str:
    seats = [strategy, *[opponent] * (players - 1)]
    record = gofish_sim.run(seats, table=True, rules=rules, games=games, seed=SEED).to_dict()["strategies"][0]
    low, high = record["win_rate_ci"]
    return f"{100 * record['win_rate']:.1f} ± {50 * (high - low):.1f}"


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def rungs() -> None:
    for strategy, opponent in MATCHES:
        games = 100_000 if strategy == "champion" else 400_000
        print_row(f"`{strategy}`", f"`{opponent}`", *(cell(strategy, opponent, *table, games) for table in TABLES))


def strangers() -> None:
    for opponent in ("random", f"{STRANGERS}::collector", f"{STRANGERS}::secretive"):
        name = opponent.rpartition("::")[2]
        for strategy in ("expert", "champion"):
            print_row(f"`{strategy}`", f"`{name}`", *(cell(strategy, opponent, *table, 30_000) for table in TABLES))


def presets() -> None:
    for players in range(2, 11):
        cells = (
            cell("champion", "expert", rules, players, 20_000) if players <= most else ""
            for rules, most in SIZES.items()
        )
        print_row(str(players), f"{100 / players:.1f}", *cells)


def search() -> None:
    for rollouts, games in BUDGETS.items():
        settings = [("counting", "wocg"), ("expert", "wocg"), ("expert", "solitaire365")]
        cells = (cell(f"search:rollouts={rollouts}", opponent, rules, 2, games) for opponent, rules in settings)
        print_row(f"{rollouts:,}", f"{games:,}", *cells)


if __name__ == "__main__":
    for table in (rungs, strangers, presets, search):
        if table.__name__ in sys.argv[1:] or not sys.argv[1:]:
            table()
            print()
