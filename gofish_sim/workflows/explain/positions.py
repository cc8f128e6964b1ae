"""An example position: what the bot saw, what it asked and what was better, as data and in words."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from gofish_sim.analysis.habits import hit_chance
from gofish_sim.game.loop import Answer, is_legal
from gofish_sim.game.view import View, game_of
from gofish_sim.reports.blocks import Block, Paragraph, TextTable
from gofish_sim.reports.cards import CardNames
from gofish_sim.reports.text import counted, percent

Position = dict[str, Any]


def position_of(view: View, game: int, ask: Answer, better: Answer) -> Position | None:
    """None if the better ask is illegal, which the engine is about to report."""
    if not is_legal(game_of(view), *better):
        return None
    arrays = {name: getattr(view, name).tolist() for name in ("hand", "hand_sizes", "books", "known", "lacks")}
    where = {"game": game, "ask": view.asks + 1, "seat": view.me, "pond_size": view.pond_size}
    return where | arrays | {"asked": _ask(view, ask), "better": _ask(view, better)}


def _ask(view: View, ask: Answer) -> dict[str, Any]:
    target, rank, suit = ask
    return {"target": target, "rank": rank, "suit": suit if suit >= 0 else None, "chance": hit_chance(view, *ask)}


def in_words(position: Position, coach: str, copies: int) -> Iterator[Block]:
    cards = CardNames(len(position["hand"]))

    def row(counts: list[int]) -> str:
        return cards.row(np.repeat(range(len(counts)), counts).tolist()) or "-"

    def asking(ask: dict[str, Any]) -> str:
        odds = {0: "certain to fail", 1: "a sure hit"}.get(ask["chance"], f"a {percent(ask['chance'], 0)} chance")
        wanted = cards.plural(ask["rank"]) + ("" if ask["suit"] is None else f" of suit {ask['suit']}")
        return f"seat {ask['target']} for {wanted} ({odds})"

    held = [rank for rank, count in enumerate(position["hand"]) if count]
    rows = [
        [
            f"{seat} (the bot)" if seat == position["seat"] else str(seat),
            row(position["known"][seat]),
            "-" if seat == position["seat"] else cards.row(r for r in held if position["lacks"][seat][r]) or "-",
            str(size),
            str(position["books"][seat]),
        ]
        for seat, size in enumerate(position["hand_sizes"])
    ]
    place = f"In game {position['game']} against {position['against']}, at ask {position['ask']}"
    yield Paragraph(
        f"{place}, it held {row(position['hand'])}, with {counted(position['pond_size'], 'card')} in the pond."
    )
    yield TextTable("", ["Seat", "Seen to hold", "Known to lack", "Cards", "Books"], rows, text_columns=3)
    outcome = " With that habit mended, this lost game became a win." if position["gain"] == 1 else ""
    yield Paragraph(f"It asked {asking(position['asked'])}. {coach} would ask {asking(position['better'])}.{outcome}")
