"""A set of rules explained to someone who is about to play by them."""

from gofish_sim.game.rules import Rules
from gofish_sim.reports.cards import NUMBERS
from gofish_sim.reports.text import counted

ASKING, THE_END = "Asking", "The ending"
HIT, FISHING, LUCKY_DRAW, BOOKS = FROM_ASKS = "A hit", "Going fishing", "A lucky draw", "A book"


def lessons(rules: Rules) -> dict[str, str]:
    """Each part of the rules by its title, in the order in which it is best learnt."""
    lucky = "If you draw the very rank that you asked for, you show the card and ask again."
    return {
        ASKING: _asking(rules),
        HIT: _hit(rules),
        FISHING: _fishing(rules),
        **({LUCKY_DRAW: lucky} if rules.lucky_draw else {}),
        BOOKS: f"{NUMBERS[rules.book_size].capitalize()} cards of one rank are a book, which is laid down at once. "
        "A book does not by itself earn another ask.",
        THE_END: f"{_ending(rules)} {_winning(rules)}",
    }


def _asking(rules: Rules) -> str:
    which = "a rank that you hold yourself" if rules.must_hold else "any rank still in play, held or not"
    return (
        f"You collect books: sets of {NUMBERS[rules.book_size]} cards of one rank. Suits do not matter. On your turn, "
        f"ask another player for {which}. Everyone hears every ask, so it pays to listen."
    )


def _hit(rules: Rules) -> str:
    given = "every card of it" if rules.hand_over == "all" else "one card of it"
    then = "You then ask again." if rules.hit_continues else f"That ends your turn, and {_next(rules)}."
    return f"A player who has the rank must give you {given}. {then}"


def _fishing(rules: Rules) -> str:
    then = "That usually ends your turn" if rules.lucky_draw else "Whatever you draw, that ends your turn"
    return (
        'A player who has none says "Go fish!", and you draw a card from the pond if any are left. '
        f"{then}, and {_next(rules)}."
    )


def _next(rules: Rules) -> str:
    return "the next seat plays" if rules.next_player == "left" else "the player you asked goes next"


def _ending(rules: Rules) -> str:
    if rules.ends != "no-asks":
        pond = ", or the pond is" if rules.ends == "empty-hand-or-pond" else ", even with cards left in the pond"
        return f"The game ends as soon as any hand is empty{pond}."
    if not rules.refill:
        return "A player with no cards is out, and keeps their books. The game ends when nobody has anyone to ask."
    when = "at once" if rules.refill_when == "at-once" else "when their turn comes"
    return (
        f"A player with no cards draws {counted(rules.refill, 'card')} {when}, or is out if the pond is empty. "
        "The game goes on until every book is laid down."
    )


def _winning(rules: Rules) -> str:
    if rules.winner == "first-out":
        return "Whoever has emptied their hand wins, or the most books if nobody has."
    return "The most books wins, and a tie is shared."
