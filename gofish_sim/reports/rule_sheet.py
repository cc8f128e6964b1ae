"""A set of rules in plain words, for someone who is about to play by them."""

from gofish_sim.game.rules import Rules
from gofish_sim.game.seat_values import WHOLE_DECK
from gofish_sim.reports.cards import NUMBERS, SUITS, capital
from gofish_sim.reports.rules import has_pond
from gofish_sim.reports.text import counted, listed

ASKING, THE_END = "Asking", "The ending"
HIT, FISHING, MISS, LUCKY_DRAW, BOOKS = FROM_ASKS = "A hit", "Going fishing", "A miss", "A lucky draw", "A book"
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_HIGHEST = {11: "jack", 12: "queen", 13: "king"}


def rule_sheet(rules: Rules, players: int) -> list[str]:
    """The steps of a game, from taking out the cards to finding the winner, which need no other knowledge."""
    return [_deck(rules), _deal(rules, players), *lessons(rules, players).values()]


def lessons(rules: Rules, players: int) -> dict[str, str]:
    """Each part of the play by its title, in the order in which it is best learnt."""
    parts = {ASKING: _asking(rules, players), HIT: _hit(rules, players)}
    if not has_pond(rules, players):
        parts[MISS] = f"If they do not have it, your turn ends, and {_next(rules, players)}."
    else:
        parts[FISHING] = _fishing(rules, players)
        if rules.lucky_draw:
            parts[LUCKY_DRAW] = f"If you draw the very {rules.ask_for} that you asked for, you show it and ask again."
    return parts | {BOOKS: _books(rules), THE_END: f"{_ending(rules, players)} {_winning(rules)}"}


def _deck(rules: Rules) -> str:
    if (rules.ranks, rules.copies) == (13, 4):
        return "Take an ordinary deck of 52 cards, without jokers."
    if rules.ranks > 13 or (rules.copies > 4 and rules.ask_for == "card"):
        return f"Make a deck of {rules.deck_size} cards: {rules.ranks} ranks in each of {NUMBERS[rules.copies]} suits."
    decks = "an ordinary deck" if rules.copies <= 4 else "two ordinary decks"
    which = f"the {listed(SUITS[: rules.copies])}" if rules.copies < 4 else f"{NUMBERS[rules.copies]} cards"
    span = f"each rank from ace to {_HIGHEST.get(rules.ranks, rules.ranks)}"
    return f"From {decks}, take {which} of {span}: {rules.deck_size} cards in all."


def _deal(rules: Rules, players: int) -> str:
    sizes, everyone = rules.hand_sizes(players), f"the {NUMBERS[players]} players"
    if rules.dealt(players) == WHOLE_DECK:
        deal = f"all the cards to {everyone}" + (", even though some get one more" if len(set(sizes)) > 1 else "")
    else:
        deal = f"{counted(sizes[0], 'card')} to each of {everyone}"
    pond = " The rest lie face down, as the pond." if has_pond(rules, players) else ""
    starts = [
        f"the {_ORDINALS[seat]} player starts with {counted(books, 'book')}"
        for seat, books in enumerate(rules.head_starts)
        if books
    ]
    head_start = f" As a head start, {listed(starts, most=players)}, scored without cards." if starts else ""
    return f"Shuffle, and deal {deal}.{pond} The player who was dealt to first asks first.{head_start}"


def _asking(rules: Rules, players: int) -> str:
    which = "a rank that you hold yourself" if rules.must_hold else "any rank still in play, held or not"
    if rules.ask_for == "card":
        suits, which = "", f"one exact card that you lack, by rank and suit. It must be of {which}"
    else:
        suits = " Suits do not matter."
    is_left = rules.ask_whom == "left" and players > 2 and has_pond(rules, players)
    whom = "the nearest player on your left who has cards" if is_left else "another player"
    later = " Once the pond is empty, you may ask anyone." if is_left else ""
    return (
        f"You collect books: sets of {NUMBERS[rules.book_size]} cards of one rank.{suits} On your turn, "
        f"ask {whom} for {which}.{later} Everyone hears every ask, so it pays to listen."
    )


def _hit(rules: Rules, players: int) -> str:
    given = "you every card of it" if rules.hand_over == "all" else "you one card of it"
    then = "You then ask again." if rules.hit_continues else f"That ends your turn, and {_next(rules, players)}."
    return f"A player who has the {rules.ask_for} must give {'it to you' if rules.ask_for == 'card' else given}. {then}"


def _fishing(rules: Rules, players: int) -> str:
    may_go_on = rules.lucky_draw or rules.book_continues
    then = "That usually ends your turn" if may_go_on else "Whatever you draw, that ends your turn"
    return (
        'A player who does not have it says "Go fish!", and you draw a card from the pond if any are left. '
        f"{then}, and {_next(rules, players)}."
    )


def _next(rules: Rules, players: int) -> str:
    if players == 2:
        return "the other player asks"
    return "the player on your left goes next" if rules.next_player == "left" else "the player you asked goes next"


def _books(rules: Rules) -> str:
    earns = (
        "A book that comes of your ask always earns another ask."
        if rules.book_continues
        else "A book does not by itself earn another ask."
    )
    return f"{capital(NUMBERS[rules.book_size])} cards of one rank are a book, which is laid down at once. {earns}"


def _ending(rules: Rules, players: int) -> str:
    if rules.ends == "empty-hand-or-pond":
        return "The game ends as soon as any hand is empty, or the pond is."
    if rules.ends == "empty-hand":
        even = ", even with cards left in the pond" if has_pond(rules, players) else ""
        return f"The game ends as soon as any hand is empty{even}."
    if not (rules.refill and has_pond(rules, players)):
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
