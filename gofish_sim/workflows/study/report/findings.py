"""A study's effects in plain sentences: what matters, and what does not."""

from collections.abc import Callable, Sequence

from gofish_sim.analysis.summary import Summary
from gofish_sim.game.rules import spelled
from gofish_sim.reports.text import decimals_for, interval, listed, number
from gofish_sim.workflows.study.analysis.effects import Effect
from gofish_sim.workflows.study.analysis.summary import reading
from gofish_sim.workflows.study.design.grid import described
from gofish_sim.workflows.study.design.measures import MEASURES, WIN_RATE

CLEAR, SLIGHT = ("raises", "lowers"), ("negligible", "unchanged")
MOST_NAMED, MOST_ANSWERS = 4, 2


def subject(effect: Effect) -> str:
    """What an effect is on: a measure, or one strategy's win rate."""
    name = MEASURES[effect["measure"]].name
    return f"the {name} of {effect['strategy']}" if effect["strategy"] else name


def change(effect: Effect) -> str:
    return f"{effect['setting']}={spelled(effect['value'])}"


def context(effect: Effect) -> str:
    """The other settings, which both of an effect's cells have."""
    return described({key: value for key, value in effect["baseline"].items() if key != effect["setting"]})


def baseline(effect: Effect) -> str:
    return spelled(effect["baseline"][effect["setting"]])


def _by_weight(effects: Sequence[Effect], headline: str) -> list[Effect]:
    """The clear effects: those on the headline first, then the largest for their measures."""
    clear = [each for each in effects if each["verdict"] in CLEAR]
    return sorted(clear, key=lambda each: (each["measure"] != headline, -abs(each["difference"]) / each["negligible"]))


def largest_of_each(effects: Sequence[Effect], headline: str) -> list[Effect]:
    """For each setting, its largest clear effect on each thing that it changes."""
    return _first_of_each(_by_weight(effects, headline), lambda each: (each["setting"], subject(each)))


def _first_of_each(effects: Sequence[Effect], group: Callable[[Effect], object]) -> list[Effect]:
    firsts: dict[object, Effect] = {}
    for effect in effects:
        firsts.setdefault(group(effect), effect)
    return list(firsts.values())


def findings(summary: Summary) -> list[str]:
    """A few sentences on each setting, and last the answer for the headline measure."""
    by_setting = {key: [each for each in summary["effects"] if each["setting"] == key] for key in summary["vary"]}
    varied = [key for key, values in summary["vary"].items() if len(values) > 1]
    return [*(_about_setting(key, by_setting[key], summary["headline"]) for key in varied), _about_headline(summary)]


def _about_setting(key: str, effects: list[Effect], headline: str) -> str:
    if not effects:
        return f"{key} cannot be judged: no two cells that were played differ in it alone."
    if all(each["verdict"] == "unchanged" for each in effects):
        return f"{key} changed none of the games that were compared."
    largest = {subject(each): each for each in largest_of_each(effects, headline)}
    unsure = dict.fromkeys(subject(e) for e in effects if e["verdict"] == "undecided" and subject(e) not in largest)
    slight = [name for name in dict.fromkeys(map(subject, effects)) if name not in largest and name not in unsure]
    if not largest and not unsure:
        return f"{key} does not matter: its effect on every measure is negligible."
    sentences = [_what_changes(list(largest.values()), effects) if largest else f"{key} has no clear effect."]
    sentences += [f"It makes a negligible difference to {listed(slight, 12)}."] if slight else []
    sentences += [f"It would take more games to judge {listed(list(unsure))}."] if unsure else []
    return " ".join(sentences)


def _what_changes(largest: list[Effect], effects: list[Effect]) -> str:
    first, has_one_value = largest[0], len({each["value"] for each in effects}) == 1
    phrases = []
    for top in largest[:MOST_NAMED]:
        verdicts = [each["verdict"] for each in effects if subject(each) == subject(top)]
        if all(direction in verdicts for direction in CLEAR):
            phrases.append(f"moves {subject(top)} either way by up to {_amount(top)}")
        else:
            where = "" if has_one_value else f" (at {spelled(top['value'])})"
            phrases.append(f"{top['verdict']} {subject(top)} by {'up to ' * (len(verdicts) > 1)}{_amount(top)}{where}")
    others = [subject(each) for each in largest[MOST_NAMED:]]
    move = f"from {baseline(first)} to {spelled(first['value'])}" if has_one_value else f"from {baseline(first)}"
    also = f" It also affects {listed(others)}." if others else ""
    return f"{first['setting']} matters: changing it {move} {listed(phrases)}.{also}"


def _amount(effect: Effect) -> str:
    measure = MEASURES[effect["measure"]]
    size = number(abs(effect["difference"]) * measure.scale, _decimals(effect))
    return f"{size} points" if measure.unit else size


def _decimals(effect: Effect) -> int:
    return 1 if MEASURES[effect["measure"]].unit or abs(effect["difference"]) >= 10 else 2


def _about_headline(summary: Summary) -> str:
    name = MEASURES[summary["headline"]].name
    effects = [each for each in summary["effects"] if each["measure"] == summary["headline"]]
    if not effects:
        return _first_reading(summary)
    if named := _first_of_each(_by_weight(effects, summary["headline"]), lambda each: each["setting"])[:MOST_ANSWERS]:
        clauses = "; ".join(_in_full(each) for each in sorted(named, key=effects.index))
        opening = f"The largest effect{'s' * (len(named) > 1)} on {name}: "
        return f"{opening}{clauses}." if len(effects) > 1 else f"{clauses[0].upper()}{clauses[1:]}."
    if all(each["verdict"] in SLIGHT for each in effects):
        return f"No setting makes more than a negligible difference to {name}."
    return f"No setting has a clear effect on {name}. More games would narrow the intervals."


def _in_full(effect: Effect) -> str:
    bounds, scale = sorted(map(abs, effect["difference_ci"])), MEASURES[effect["measure"]].scale
    places = max(_decimals(effect), decimals_for([bounds], scale) - 1)
    where = f" with {context(effect)}" if context(effect) else ""
    return (
        f"changing {effect['setting']} from {baseline(effect)} to {spelled(effect['value'])}{where} "
        f"{effect['verdict']} {subject(effect)} by {_amount(effect)} "
        f"(adjusted 95% interval {interval(bounds, places, scale=scale)})"
    )


def _first_reading(summary: Summary) -> str:
    """With nothing to compare: the headline measure in the first cell."""
    cell, measure = summary["cells"][0], MEASURES[summary["headline"]]
    value, bounds = reading(cell, summary["headline"])
    name = f"win rate of {cell['strategies'][0]['name']}" if summary["headline"] == WIN_RATE else measure.name
    where = f"With {described(cell['settings'])}, the" if cell["settings"] else "The"
    if value is None:
        return f"{where} {name} has not been measured."
    places, unit = decimals_for([bounds], measure.scale), {"points": " points"}.get(measure.unit, measure.unit)
    shown = number(value * measure.scale, places) + unit
    return f"{where} estimate of {name} is {shown} (95% interval {interval(bounds, places, scale=measure.scale)})."
