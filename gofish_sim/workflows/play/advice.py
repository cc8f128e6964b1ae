"""Advice for a person: the reasons for a hint, and the review of a game. Both come from that seat's views alone."""

from collections.abc import Container, Iterator, Mapping, Sequence

from rich.text import Text

from gofish_sim.analysis.habits import Decision, doomed_asks, forced_misses, missed_sure_asks
from gofish_sim.game.loop import Ask
from gofish_sim.game.view import View
from gofish_sim.players.helpers import chance, unseen
from gofish_sim.reports.cards import capital
from gofish_sim.reports.narration import Narrator
from gofish_sim.reports.text import counted, listed, percent

MOST_LINES = 5
CLEARLY_LIKELIER = 0.05


def hint(narrator: Narrator, view: View, adviser: str, ask: Ask) -> Text:
    """An adviser's ask, its chance of a hit, and what speaks for it."""
    decision = Decision.of(view, ask)
    reasons = [_odds(narrator, view, *ask), *_gain(narrator, view, *ask), *_passed_over(narrator, view, decision)]
    choice = f"{adviser} would ask {_asking(narrator, ask)}. Chance of a hit: {percent(decision.chances[ask], 0)}."
    return Text.assemble((f"Hint: {choice}", "bold yellow"), *(f"\n  {reason}" for reason in reasons))


def review(narrator: Narrator, decisions: Sequence[Decision]) -> Iterator[Text]:
    """The sure asks that were missed, and the asks that were certain to fail."""
    hits = sum(ask.seat == narrator.you and ask.cards > 0 for ask in narrator.transcript.asks)
    yield Text.assemble(("Review: ", "bold"), f"you made {counted(len(decisions), 'ask')}, and {hits} hit.")
    hinted = {decision.number for decision in decisions if decision.was_hinted}
    missed = {
        f"{narrator.name(target)} was sure to have {narrator.cards.one(rank)}": numbers
        for (target, rank), numbers in missed_sure_asks(decisions).items()
    }
    yield from _findings("Sure asks that you missed", missed, hinted)
    doomed = {
        f"{narrator.name(target)} could not have had {narrator.cards.one(rank)}": numbers
        for (target, rank), numbers in doomed_asks(decisions).items()
    }
    yield from _findings("Asks that were certain to fail", doomed, hinted)
    if any(hinted.intersection(numbers) for numbers in [*missed.values(), *doomed.values()]):
        yield Text("* You followed the hint, which may give up a hit to keep its cards safe.", "dim")
    if forced := forced_misses(decisions):
        yield Text(f"Not counted: {counted(forced, 'ask')} where nothing could have hit.", "dim")


def _findings(title: str, found: Mapping[str, Sequence[int]], hinted: Container[int]) -> Iterator[Text]:
    yield Text(f"{title}:" if found else f"{title}: none.")
    for what, numbers in list(found.items())[:MOST_LINES]:
        marked = [f"{number}*" if number in hinted else str(number) for number in numbers]
        yield Text(f"  At {'asks' if len(numbers) > 1 else 'ask'} {listed(marked, most=4)}, {what}.")
    if len(found) > MOST_LINES:
        yield Text(f"  And {len(found) - MOST_LINES} more.")


def _asking(narrator: Narrator, ask: Ask) -> str:
    return f"{narrator.name(ask[0])} for {narrator.cards.plural(ask[1])}"


def _odds(narrator: Narrator, view: View, target: int, rank: int) -> str:
    cards, who = narrator.cards, narrator.name(target)
    if view.known[target, rank]:
        return f"{capital(who)} has been seen to hold {cards.some(int(view.known[target, rank]), rank)}."
    copies, hit = unseen(view, rank), chance(view, target, rank)
    if hit == 0:
        use = "draw a card" if view.pond_size else "pass"
        return f"{capital(who)} cannot have {cards.one(rank)}, so this is only a way to {use}."
    places = view.pond_size + sum(view.could_be[seat, rank] for seat in range(view.players) if seat != view.me)
    left = f"{capital(cards.some(copies, rank))} {'is' if copies == 1 else 'are'} unseen"
    if hit == 1:
        return f"{left}, and there is no room for {'it' if copies == 1 else 'them all'} anywhere else."
    return f"{left}, and {who} holds {view.could_be[target, rank]} of the {places} cards that could be one."


def _gain(narrator: Narrator, view: View, target: int, rank: int) -> Iterator[str]:
    held = int(view.hand[rank])
    if held and chance(view, target, rank):
        outcome = "makes a book" if _would_book(view, target, rank) else "brings a book closer"
        yield f"You hold {narrator.cards.some(held, rank)}, so a hit {outcome}."
    if view.must_hold and view.known[view.me, rank]:
        yield f"It gives little away, since you are already known to hold {narrator.cards.plural(rank)}."


def _passed_over(narrator: Narrator, view: View, decision: Decision) -> Iterator[str]:
    """What speaks against the likeliest ask, when the hint is a clearly less likely one."""
    likeliest = max(decision.chances, key=decision.chances.__getitem__)
    best, hinted = decision.chances[likeliest], decision.chances[decision.ask]
    if best == 1 > hinted or best > hinted + CLEARLY_LIKELIER:
        odds = "sure" if best == 1 else f"likelier ({percent(best, 0)})"
        yield f"Asking {_asking(narrator, likeliest)} is {odds}, but {_drawback(view, *likeliest, decision.ask)}."


def _drawback(view: View, target: int, rank: int, hinted: Ask) -> str:
    if view.ends_on_empty_hand and view.hand_sizes[target] == _least_won(view, target, rank):
        return "a hit would end the game"
    if view.known[target, rank] and not _would_book(view, target, rank):
        return "the pile could be taken from you"
    if view.must_hold and not view.known[view.me, rank] and view.known[view.me, hinted[1]]:
        return "reveals that you hold them"
    return "is further from a book" if view.hand[rank] < view.hand[hinted[1]] else "is rated lower overall"


def _would_book(view: View, target: int, rank: int) -> bool:
    return bool(view.hand[rank] + _least_won(view, target, rank) >= view.book_size)


def _least_won(view: View, target: int, rank: int) -> int:
    """The fewest cards that a hit could win."""
    return max(int(view.known[target, rank]), 1) if view.hand_over_all else 1
