"""What a tournament showed, in a sentence that claims no more than its intervals allow."""

from typing import Any

from gofish_sim.analysis.summary import Summary
from gofish_sim.reports.text import decimals_for, interval, listed, percent


def finding(summary: Summary) -> str:
    """Who won, which takes an interval clear of every other. With one entrant, whether moving first helps."""
    if len(summary["strategies"]) == 1:
        return _first_seat(summary)
    best, *others = (summary["strategies"][place] for place in ranking(summary))
    rivals = [each for each in others if each["win_rate_ci"][1] >= best["win_rate_ci"][0]]
    if rivals:
        return (
            f"No clear winner: {best['name']} has the highest win rate, {_rate(best)}, but these games cannot "
            f"separate it from {listed([each['name'] for each in rivals], 4)}."
        )
    runner_up = f"{others[0]['name']} at {percent(others[0]['win_rate'], _decimals(best))}"
    return f"{best['name']} is the strongest here, with a win rate of {_rate(best)}, clearly ahead of {runner_up}."


def ranking(summary: Summary) -> list[int]:
    """The strategies' places in the order given, from the highest win rate down to those that never had a seat."""
    rates = [-1 if each["win_rate"] is None else each["win_rate"] for each in summary["strategies"]]
    return sorted(range(len(rates)), key=lambda place: -rates[place])


def even(summary: Summary) -> str:
    """The win rate of an even result."""
    return percent(1 / summary["players"], 1 if 100 % summary["players"] else 0)


def _first_seat(summary: Summary) -> str:
    first, fair = summary["seats"][0], 1 / summary["players"]
    low, high = first["win_rate_ci"]
    effect = "helps" if low > fair else "hurts" if high < fair else "makes no clear difference"
    return (
        f"With {summary['strategies'][0]['name']} in every seat, moving first {effect}: "
        f"the first seat's win rate is {_rate(first)}, where {even(summary)} is even."
    )


def _rate(record: dict[str, Any]) -> str:
    decimals = _decimals(record)
    return (
        f"{percent(record['win_rate'], decimals)} (95% interval {interval(record['win_rate_ci'], decimals, scale=100)})"
    )


def _decimals(record: dict[str, Any]) -> int:
    return decimals_for([record["win_rate_ci"]], 100)
