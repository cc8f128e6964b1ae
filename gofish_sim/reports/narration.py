"""A transcript told in sentences, for a replay or to the person who is playing."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from gofish_sim.engine.transcript import Move, Transcript
from gofish_sim.game.events import ASK, BOOK, DEAL, DRAW, LUCKY, REFILL
from gofish_sim.game.state import EMPTY_HAND, EMPTY_POND, NO_ASKS, rank_of, suit_of
from gofish_sim.reports.cards import NUMBERS, CardNames, capital
from gofish_sim.reports.rules import has_pond
from gofish_sim.reports.text import counted, listed

GUTTER = 5  # columns for the number of an ask
_IRREGULAR = {"have": "has", "be": "is"}


class Narrator:
    """Tells a transcript, calling the seat `you`, if there is one, by that name."""

    def __init__(self, transcript: Transcript, you: int | None = None) -> None:
        self.transcript, self.you = transcript, you
        self.cards = CardNames(transcript.rules.ranks, transcript.suits)

    def name(self, seat: int) -> str:
        if seat == self.you:
            return "you"
        return "the bot" if self.you is not None and len(self.transcript.seats) == 2 else f"seat {seat}"

    def verb(self, seat: int, verb: str) -> str:
        """A verb in the form that goes with a seat's name."""
        if seat == self.you:
            return "are" if verb == "be" else verb
        return _IRREGULAR.get(verb, f"{verb}s")

    def does(self, seat: int, verb: str) -> str:
        """The start of a sentence: `You ask`, `Seat 2 asks`."""
        return f"{capital(self.name(seat))} {self.verb(seat, verb)}"

    def lines(self, move: Move) -> list[Text]:
        """A move's sentences, each on a line, with the number of the ask before the first."""
        lines: list[Text] = []
        for sentence in self._sentences(move):
            number = f"{move.number}." if move.number and not lines else ""
            lines.append(Text.assemble((f"{number:>{GUTTER - 1}} ", "dim"), sentence))
        return lines

    def ending(self) -> str:
        """Why the game ended."""
        transcript = self.transcript
        if transcript.forfeited_by is not None:
            why = self._all_do([transcript.forfeited_by], "forfeit")
        elif transcript.ending == EMPTY_HAND:
            empty = [seat for seat in transcript.seats if not transcript.now.hand_sizes[seat]]
            why = f"{self._all_do(empty, 'have')} no cards left"
        elif transcript.ending == EMPTY_POND:
            why = "the pond is empty"
        elif transcript.ending == NO_ASKS:
            is_all_booked = sum(transcript.now.books) == transcript.rules.total_books
            why = "every book has been laid down" if is_all_booked else "nobody has anyone left to ask"
        else:
            return f"The game stalled at the limit of {counted(transcript.now.number, 'ask')}. It counts as it stands."
        when = f"after {counted(transcript.now.number, 'ask')}" if transcript.now.number else "at the deal"
        return f"The game ends {when}: {why}."

    def result(self) -> str:
        """Who won, and by what."""
        winners, now = self.transcript.winners, self.transcript.now
        who = capital(self._all_do(winners, "win" if len(winners) == 1 else "tie"))
        if self.transcript.forfeited_by is not None:
            return f"{who} by forfeit{', and share the win' * (len(winners) > 1)}."
        if self.transcript.rules.winner == "first-out" and not all(now.hand_sizes):
            return f"{who} by going out first."
        most = counted(now.books[winners[0]], "book")
        if len(winners) > 1:
            return f"{who} with {most} each, and share the win."
        return f"{who}, with {most} to {sorted(now.books)[-2]}."

    def _all_do(self, seats: Sequence[int], verb: str) -> str:
        names = [self.name(seat) for seat in sorted(seats, key=lambda seat: seat != self.you)]
        return f"{listed(names, most=len(names))} {verb if len(seats) > 1 else self.verb(seats[0], verb)}"

    def _sentences(self, move: Move) -> Iterator[Text]:
        for seat, books in enumerate(self.transcript.rules.head_starts if move.number == 0 else []):
            if books:
                yield Text(f"{self.does(seat, 'have')} a head start of {counted(books, 'book')}.")
        for place, (kind, seat, _, rank, _) in enumerate(move.events):
            if kind == ASK:
                yield self._ask(move)
            elif kind == DEAL and place in move.drawn:
                yield Text(f"{self.does(seat, 'be')} dealt {self.cards.row(move.drawn[place]) or 'no cards'}.")
            elif kind == BOOK:
                yield Text(f"{self.does(seat, 'lay')} down a book of {self.cards.plural(rank)}.", "bold magenta")
            elif kind == REFILL:
                taken = self._taken(move, place)
                yield Text(f"{self.does(seat, 'have')} no cards, and {self.verb(seat, 'draw')} {taken}.")
        for seat in sorted({seat for event in move.events for seat in (event.seat, event.target) if seat >= 0}):
            if not move.hand_sizes[seat]:
                yield Text(f"{self.does(seat, 'be')} out of cards.")

    def _ask(self, move: Move) -> Text:
        _, seat, target, rank, got = move.events[0]
        asking = f"{self.does(seat, 'ask')} {self.name(target)} for {self.cards.asked(rank, move.suit)}"
        style = "bold" if self.you in (seat, target) and len(self.transcript.seats) > 2 else ""
        if got:
            winnings = f"{self.verb(seat, 'get')} {'it' if self.cards.suits else NUMBERS[got]}"
            return Text.assemble(
                f"{asking} and ", (winnings, "red" if target == self.you else "green"), ".", style=style
            )
        if not has_pond(self.transcript.rules, len(self.transcript.seats)):
            return Text.assemble(f"{asking} and ", ("miss" if seat == self.you else "misses", "cyan"), ".", style=style)
        return Text.assemble(f"{asking}. ", ("Go fish!", "cyan"), " ", self._catch(move), style=style)

    def _catch(self, move: Move) -> Text:
        """What came of going fishing."""
        fishing = move.events[1] if len(move.events) > 1 else None
        if fishing and fishing.kind == LUCKY:
            return Text(f"A lucky draw: {self.cards.card(fishing.rank, move.suit)}.", "green")
        if fishing and fishing.kind == DRAW:
            return Text(f"{self.does(fishing.seat, 'draw')} {self._taken(move, 1)}.")
        return Text("The pond is empty.")

    def _taken(self, move: Move, place: int) -> str:
        """The cards drawn at one event: by name if they were seen, and otherwise by number."""
        count, seen = move.events[place].cards, move.drawn.get(place)
        if count == 1:
            return self.cards.card(rank_of(seen[0]), suit_of(seen[0])) if seen else "a card"
        return self.cards.row(seen) if seen else f"{count} cards"
