"""The card table as it stands: the seats, a hand, and what has been revealed."""

import itertools

from rich import box
from rich.table import Table
from rich.text import Text

from gofish_sim.game.view import View
from gofish_sim.reports.narration import Narrator
from gofish_sim.reports.text import shortened

LABEL_WIDTH = 24
YOUR_ROW, CARD = "bold", "bold black on bright_white"


def seats_table(narrator: Narrator) -> Table:
    """Each seat's hand size and books, and the pond."""
    transcript, now = narrator.transcript, narrator.transcript.now
    table = _table("Seat", "Player", "Cards", "Books")
    table.columns[2].justify = "right"
    for seat, label in enumerate(shortened(transcript.labels, LABEL_WIDTH)):
        ranks = narrator.cards.row(transcript.booked_by(seat))
        books = Text.assemble(str(now.books[seat]), (f" ({ranks})" if ranks else "", "magenta"))
        player, style = ("you", YOUR_ROW) if seat == narrator.you else (label, "")
        table.add_row(str(seat), Text(player), str(now.hand_sizes[seat]), books, style=style)
    table.add_row("", "the pond", str(now.pond_size), "", style="cyan")
    return table


def your_hand(narrator: Narrator) -> Text:
    """`Your hand: [A] [7 7] [K]`."""
    assert narrator.you is not None
    hand = narrator.transcript.now.hands[narrator.you]
    piles = [Text(f"[{narrator.cards.row(pile)}]", CARD) for _, pile in itertools.groupby(hand)]
    return Text.assemble("Your hand: ", Text(" ").join(piles) if piles else "empty")


def known_table(narrator: Narrator, view: View) -> Table:
    """What everyone who has been paying attention knows about each hand."""
    table = _table("Seat", "Seen to hold", "Unseen cards", "Which cannot be")
    table.columns[2].justify = "right"
    in_play = [rank for rank in range(view.ranks) if view.booked[rank] < view.copies]
    for seat in range(view.players):
        held = narrator.cards.row(rank for rank in in_play for _ in range(view.known[seat, rank]))
        ruled_out = [rank for rank in in_play if not view.could_be[seat, rank]] if view.hidden[seat] else []
        name, style = (f"{seat} (you)", YOUR_ROW) if seat == narrator.you else (str(seat), "")
        table.add_row(name, Text(held, "green"), str(view.hidden[seat]), narrator.cards.row(ruled_out), style=style)
    return table


def _table(*headers: str) -> Table:
    table = Table(box=box.ROUNDED, border_style="dim")
    for header in headers:
        table.add_column(header, overflow="fold")
    return table
