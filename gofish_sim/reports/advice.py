"""Advice for a person: the reasons for a hint, and the review of a game. Both come from that seat's views alone."""

from collections.abc import Iterator, Mapping, Sequence

from rich.text import Text

from gofish_sim.analysis.review import Decision, doomed_asks, forced_misses, missed_sure_asks
from gofish_sim.game.events import ASK
from gofish_sim.game.loop import Ask
from gofish_sim.game.view import View
from gofish_sim.players.helpers import chance, unseen
from gofish_sim.reports.card_names import capital
from gofish_sim.reports.narration import Narrator
from gofish_sim.reports.text import counted, listed, percent

MOST_LINES = 5


def hint(narrator: Narrator, view: View, adviser: str, ask: Ask) -> Text:
    """An adviser's ask, its chance of a hit, and what speaks for it."""
    decision = Decision.of(view, ask)
    reasons = [_odds(narrator, view, *ask), *_gain(narrator, view, *ask), *_passed_over(narrator, decision)]
    choice = f"{adviser} would ask {_asking(narrator, ask)}. Chance of a hit: {percent(decision.chances[ask], 0)}."
    return Text.assemble((f"Hint: {choice}", "bold yellow"), *(f"\n  {reason}" for reason in reasons))


def review(narrator: Narrator, decisions: Sequence[Decision]) -> Iterator[Text]:
    """The sure asks that were missed, and the asks that were certain to fail."""
    hits = sum(
        event.kind == ASK and event.seat == narrator.you and event.cards > 0 for event in narrator.transcript.events
    )
    yield Text.assemble(("Review: ", "bold"), f"you made {counted(len(decisions), 'ask')}, and {hits} hit.")
    missed = {
        f"{narrator.name(target)} was sure to have {narrator.cards.one(rank)}": numbers
        for (target, rank), numbers in missed_sure_asks(decisions).items()
    }
    yield from _findings("Sure asks that you missed", missed)
    doomed = {
        f"{narrator.name(target)} could not have had {narrator.cards.one(rank)}": numbers
        for (target, rank), numbers in doomed_asks(decisions).items()
    }
    yield from _findings("Asks that were certain to fail", doomed)
    if forced := forced_misses(decisions):
        yield Text(f"That leaves out {counted(forced, 'ask')} where nothing could have hit.", "dim")


def _findings(title: str, found: Mapping[str, Sequence[int]]) -> Iterator[Text]:
    yield Text(f"{title}:" if found else f"{title}: none.")
    for what, numbers in list(found.items())[:MOST_LINES]:
        yield Text(f"  At ask{'s' * (len(numbers) > 1)} {listed(list(map(str, numbers)), most=4)}, {what}.")
    if len(found) > MOST_LINES:
        yield Text(f"  And {len(found) - MOST_LINES} more.")


def _asking(narrator: Narrator, ask: Ask) -> str:
    return f"{narrator.name(ask[0])} for {narrator.cards.plural(ask[1])}"


def _odds(narrator: Narrator, view: View, target: int, rank: int) -> str:
    cards, who = narrator.cards, narrator.name(target)
    if view.known[target, rank]:
        return f"{capital(who)} has been seen to hold {cards.some(int(view.known[target, rank]), rank)}."
    copies = unseen(view, rank)
    if chance(view, target, rank) == 0:
        return (
            f"{capital(who)} cannot have {cards.one(rank)}, so this is a way to {'fish' if view.pond_size else 'pass'}."
        )
    places = view.pond_size + sum(view.could_be[seat, rank] for seat in range(view.players) if seat != view.me)
    left = f"{capital(cards.some(copies, rank))} {'is' if copies == 1 else 'are'} unseen"
    if chance(view, target, rank) == 1:
        return f"{left}, and there is no room for {'it' if copies == 1 else 'them all'} anywhere else."
    return f"{left}, and {who} holds {view.could_be[target, rank]} of the {places} cards that could be one."


def _gain(narrator: Narrator, view: View, target: int, rank: int) -> Iterator[str]:
    held, won = int(view.hand[rank]), max(view.known[target, rank], 1) if view.hand_over_all else 1
    if held:
        outcome = "makes a book" if held + won >= view.book_size else "brings a book closer"
        yield f"You hold {narrator.cards.some(held, rank)}, so a hit {outcome}."
    if view.must_hold and view.known[view.me, rank]:
        yield "Asking gives nothing away: you have been seen with that rank already."


def _passed_over(narrator: Narrator, decision: Decision) -> Iterator[str]:
    """Say so when the hint is not the likeliest ask."""
    likeliest = max(decision.chances, key=decision.chances.__getitem__)
    best, hinted = decision.chances[likeliest], decision.chances[decision.ask]
    if best == 1 > hinted:
        yield f"Asking {_asking(narrator, likeliest)} is sure to hit, but the hint saves that for later."
    elif best > hinted + 0.05:
        yield f"Asking {_asking(narrator, likeliest)} is likelier ({percent(best, 0)}), but the hint rates this higher."
