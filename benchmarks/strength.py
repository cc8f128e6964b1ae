"""Print the two tables of docs/ladder.md: each rung against those below it, and `search` against its budget."""

import gofish_sim

SEED = 2026  # no tuning used it
TABLES = [("wocg", 2), ("solitaire365", 2), ("wocg", 4), ("solitaire365", 4)]
MATCHES = [("memory", "random"), ("counting", "memory"), ("expert", "memory"), ("expert", "counting")]
BUDGETS = {20: 20_000, 200: 12_000, 2000: 3000}  # rollouts: games


def cell(strategy: str, opponent: str, rules: str, players: int, games: int) -> str:
    seats = [strategy, *[opponent] * (players - 1)]
    record = gofish_sim.run(seats, table=True, rules=rules, games=games, seed=SEED).to_dict()["strategies"][0]
    low, high = record["win_rate_ci"]
    return f"{100 * record['win_rate']:.1f} ± {50 * (high - low):.1f}"


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    for strategy, opponent in MATCHES:
        print_row(f"`{strategy}`", f"`{opponent}`", *(cell(strategy, opponent, *table, 400_000) for table in TABLES))
    print()
    for rollouts, games in BUDGETS.items():
        settings = [("counting", "wocg"), ("expert", "wocg"), ("expert", "solitaire365")]
        cells = (cell(f"search:rollouts={rollouts}", opponent, rules, 2, games) for opponent, rules in settings)
        print_row(f"{rollouts:,}", f"{games:,}", *cells)


if __name__ == "__main__":
    main()
