"""Which cells meet a study's goals, in plain sentences."""

from gofish_sim.analysis.summary import Summary
from gofish_sim.reports.text import counted, listed, number
from gofish_sim.workflows.study.analysis.summary import Record, goals_of
from gofish_sim.workflows.study.design.goals import Goal
from gofish_sim.workflows.study.design.measures import MEASURES
from gofish_sim.workflows.study.report.words import in_words, subject, unit


def range_in_words(goal: Goal) -> str:
    """`22% to 28%`, or `at most 12`."""
    low, high = (f"{MEASURES[goal.measure].scale * end:g}{unit(goal.measure)}" for end in goal.bounds)
    if goal.low is None:
        return "anything" if goal.high is None else f"at most {high}"
    return f"at least {low}" if goal.high is None else f"{low} to {high}"


def wishes(summary: Summary) -> str:
    goals = goals_of(summary)
    wanted = "; ".join(f"{subject(goal.measure, goal.strategy)}, {range_in_words(goal)}" for goal in goals)
    return f"The {'goals' if len(goals) > 1 else 'goal'}: {wanted}."


def verdict(summary: Summary) -> str:
    """How many cells meet the goals, short enough for a chart's title."""
    met, cells = len(summary["goals"]["met"]), len(summary["cells"])
    goals = {1: "the goal", 2: "both goals"}.get(len(summary["goal_ranges"]), "every goal")
    if summary["partial"]:
        return f"The study is not finished, so no rules are confirmed to meet {goals}"
    meets = "is confirmed to meet" if summary["goals"]["undecided"] and not met else "meet" if met > 1 else "meets"
    if cells == 1:
        return (
            f"These rules {'meet' if met else 'may meet' if summary['goals']['undecided'] else 'do not meet'} {goals}"
        )
    return f"{f'{met:,}' if met else 'None'} of the {cells:,} sets of rules {meets} {goals}"


def answer(summary: Summary) -> str:
    """The verdict, then the best cell or else the nearest."""
    ranked = summary["goals"]
    met, undecided, nearest = ([summary["cells"][n] for n in ranked[key]] for key in ("met", "undecided", "nearest"))
    sentences = [f"{verdict(summary)}."]
    if met:
        best = f"{'The best has' if len(met) > 1 else 'It has'} {in_words(met[0]['settings'])}: "
        sentences.append(f"{best if met[0]['settings'] else 'In them, '}{figures(summary, met[0])}.")
    if undecided and met:
        sentences.append(f"{len(undecided):,} more may do, but it would take more games to tell.")
    elif undecided:
        first = undecided[0]
        sentences.append(
            f"It would take more games to judge {counted(len(undecided), 'set')}. The likeliest has "
            f"{in_words(first['settings'])}: {figures(summary, first)}."
        )
    elif not met:
        first = nearest[0]
        where = f"The nearest has {in_words(first['settings'])}, but" if first["settings"] else "In them,"
        sentences.append(f"{where} {figures(summary, first, only_misses=True)}.")
    return " ".join(sentences)


def figures(summary: Summary, cell: Record, *, only_misses: bool = False) -> str:
    """`minutes per game is 9.8 and the win rate of child is 24.9%`, with the goal beside any that misses it."""
    clauses = []
    for goal, each in zip(goals_of(summary), cell["goals"]["estimates"], strict=True):
        is_missed = goal.name in cell["goals"]["misses"]
        if is_missed or not only_misses:
            beside = f" where the goal is {range_in_words(goal)}" if is_missed else ""
            clauses.append(f"{subject(goal.measure, goal.strategy)} comes to {_figure(goal, each['estimate'])}{beside}")
    return listed(clauses, len(clauses))


def misses(summary: Summary, cell: Record) -> str:
    """`minutes too high`."""
    found = [
        f"{subject(goal.measure, goal.strategy)} too {'low' if each['estimate'] < goal.bounds[0] else 'high'}"
        for goal, each in zip(goals_of(summary), cell["goals"]["estimates"], strict=True)
        if goal.name in cell["goals"]["misses"]
    ]
    return listed(found, len(found)).replace("the win rate", "win rate")


def _figure(goal: Goal, value: float | None) -> str:
    """With as many decimals as it takes to stay on its own side of the goal."""
    if value is None:
        return "nothing measured yet"
    scale, is_inside = MEASURES[goal.measure].scale, goal.margin(value) >= 0
    fewest = 1 if scale > 1 or abs(value) >= 5 else 2
    places = next((n for n in range(fewest, 6) if (goal.margin(round(scale * value, n) / scale) > 0) == is_inside), 6)
    return number(scale * value, places) + unit(goal.measure)
