"""The design measures that every cell of a study reports. docs/studies.md defines them."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Measure:
    """A rate is shown in `unit`, as a percentage or in points; any other measure is shown as it is."""

    name: str
    heading: str  # for a narrow column
    meaning: str
    unit: str = ""
    signed: bool = False  # it runs from -1 to 1

    @property
    def limits(self) -> tuple[float, float]:
        return (-1.0, 1.0) if self.signed else (0.0, 1.0 if self.unit else math.inf)

    @property
    def scale(self) -> int:
        return 100 if self.unit else 1


WIN_RATE = "win_rate"  # the one measure that each strategy has its own value of
MEASURES = {
    "first_seat_advantage": Measure(
        "first-seat advantage", "1st seat", "The first seat's win rate, less an even share.", "points", signed=True
    ),
    "skill": Measure(
        "skill payoff",
        "Skill",
        "A strong player's win rate among random ones, scaled so that even is 0 and always is 1.",
        signed=True,
    ),
    "asks": Measure("asks per game", "Asks", "The length of a game, in asks."),
    "turns": Measure("turns per game", "Turns", "The length of a game, in turns."),
    "tie_rate": Measure("ties", "Ties", "The share of games with more than one winner.", "%"),
    "stalled_rate": Measure("stalls", "Stalls", "The share of games that were stopped at max_asks.", "%"),
    "hit_rate": Measure("hit rate", "Hits", "The share of asks that won a card.", "%"),
    "choices_per_ask": Measure("choices per ask", "Choices", "The number of legal asks that the asker chose from."),
    "lead_changes": Measure(
        "lead changes", "Leads", "How often in a game the sole lead in books went to a different player."
    ),
    "comeback_rate": Measure("comebacks", "Comebacks", "The share of games whose winner trailed at half time.", "%"),
    "winning_margin": Measure("winning margin", "Margin", "The most books at the table, less the second most."),
    "minutes": Measure(
        "minutes per game", "Minutes", "The length of a game, at a fixed number of seconds for each ask."
    ),
    "sitting_out": Measure(
        "sitting out", "Sat out", "The share of a game's asks made after the first player went out for good.", "%"
    ),
    WIN_RATE: Measure("win rate", "Win rate", "A strategy's mean share of the win, for each seat it took.", "%"),
}
SECONDS_PER_ASK = 15.0
CELL_MEASURES = [key for key in MEASURES if key != WIN_RATE]
