"""Everything about one game in progress, in one fixed block of memory."""

import ctypes
import itertools
from ctypes import c_bool, c_int64, c_uint8
from typing import Any

from gofish_sim.game.rules import MAX_ASKS, MAX_COPIES, MAX_PLAYERS, MAX_RANKS, Rules
from gofish_sim.game.seat_values import WHOLE_DECK
from gofish_sim.game.streams import Rng
from gofish_sim.native.jit import inlined, outlined
from gofish_sim.native.structs import address_of, caster, clear, copy_bytes

MAX_CARDS = MAX_RANKS * MAX_COPIES
MAX_EVENTS = MAX_ASKS + 2 * MAX_CARDS
SPARES = 6
NO_SUIT = -1

PLAYING, EMPTY_HAND, EMPTY_POND, NO_ASKS, STALLED = range(5)
ENDINGS = ("playing", "empty-hand", "empty-pond", "no-asks", "stalled")
FORFEIT = len(ENDINGS)  # a row whose ending is FORFEIT + n is a game that seat n forfeited

# What a game keeps up to date besides the cards. A table pays only for what somebody at it reads.
KNOWLEDGE, COUNTS, LOG, MEASURES = 1, 2, 4, 8
EVERYTHING = KNOWLEDGE | COUNTS | LOG

BySeat = c_int64 * MAX_PLAYERS
ByRank = c_int64 * MAX_RANKS
AskBits = c_int64 * 3  # a set of (seat, rank) pairs, as bit 16 * seat + rank
ByCard = c_bool * MAX_COPIES * MAX_RANKS

RULE_NUMBERS = ("players", "ranks", "copies", "book_size", "hand_size", "refill", "max_asks")
RULE_FLAGS = (
    "must_hold",
    "hand_over_all",
    "hit_continues",
    "lucky_draw",
    "asked_goes_next",
    "ends_on_empty_hand",
    "ends_on_empty_pond",
    "refill_at_once",
    "first_out_wins",
    "ask_for_card",
    "ask_left",
    "book_continues",
    "deal_all",
)

_SECRET: list[tuple[str, Any]] = [
    ("hands", ByRank * MAX_PLAYERS),
    ("held", BySeat),  # the set of ranks in each hand
    ("deck", c_uint8 * MAX_CARDS),  # a card is its rank, plus 16 times its suit under ask_for=card
    ("unshuffled", c_uint8 * MAX_CARDS),
    ("rngs", Rng * MAX_PLAYERS),
    ("choices", c_int64),  # legal asks, summed over the asks so far
    ("log_missed", c_bool),  # a strategy wanted the log, and this game has none
    ("spares", c_int64),  # how many scratch games follow this one in memory
    ("hand_cards", ByCard * MAX_PLAYERS),  # under ask_for=card
    ("suit_rngs", Rng * MAX_PLAYERS),  # for asks that name no suit; apart, since plain Python draws from a copy of rngs
]
_PUBLIC_CARDS: list[tuple[str, Any]] = [  # kept, and copied, only under ask_for=card
    ("known_cards", ByCard * MAX_PLAYERS),
    ("lacks_cards", ByCard * MAX_PLAYERS),
    ("drawn_since", c_uint8 * MAX_COPIES * MAX_RANKS * MAX_PLAYERS),
]
_PUBLIC: list[tuple[str, Any]] = [
    *((name, c_int64) for name in (*RULE_NUMBERS, "deck_size", "everyone", "tracks", "most_head_start")),
    *((name, c_bool) for name in RULE_FLAGS),
    ("limits_asks", c_bool),  # ask_left or ask_for_card, as one test
    ("again", c_bool),  # the asker has earned this ask, so it starts no new turn
    *((name, c_int64) for name in ("asker", "asks", "turns", "pond_size", "ending", "most_books")),
    ("suit", c_int64),  # that of the latest ask
    ("holders", c_int64),  # the set of seats with cards
    ("barred", c_int64),  # the set of seats that ask_whom keeps from the asker
    ("in_play", c_int64),  # the set of ranks not yet wholly booked
    ("hand_sizes", BySeat),
    ("books", BySeat),
    ("head_start", BySeat),
    ("deficits", BySeat),  # the furthest behind each seat has been when it laid a book
    ("booked", ByRank),
    ("known_asks", AskBits),  # under ask_for=card these two also rest on the asker's hand
    ("lacked_asks", AskBits),
    ("known", ByRank * MAX_PLAYERS),
    ("lacks", c_bool * MAX_RANKS * MAX_PLAYERS),
    ("hidden", BySeat),
    ("could_be", ByRank * MAX_PLAYERS),
    ("just_drew", c_bool),
    ("event_count", c_int64),
    ("log", c_int64 * MAX_EVENTS),
]


class Game(ctypes.Structure):
    """The secret fields come first, so that the public ones can be copied as one run of bytes."""

    _fields_ = _SECRET + _PUBLIC_CARDS + _PUBLIC


game_at = caster(Game)
_GAME_BYTES, _HAND_BYTES = ctypes.sizeof(Game), ctypes.sizeof(ByRank)
_PUBLIC_START, _LOG_START = Game.players.offset, Game.log.offset
_CARDS_START, _CARDS_BYTES = Game.known_cards.offset, ctypes.sizeof(ByCard)


@inlined
def card_of(rank: int, suit: int) -> int:
    return rank | suit << 4


@inlined
def rank_of(card: int) -> int:
    return card & 15


@inlined
def suit_of(card: int) -> int:
    return card >> 4


def blank_game() -> Game:
    """An empty game, followed by the scratch games that recall and rollouts use."""
    game: Game = (Game * (1 + SPARES))()[0]
    game.spares = SPARES
    return game


def new_game(rules: Rules, players: int, tracks: int) -> Game:
    """A game that is ready for a deck, under rules already settled for this many players."""
    game = blank_game()
    game.players, game.everyone, game.tracks = players, 2**players - 1, tracks
    for name in ("ranks", "copies", "book_size", "deck_size", "max_asks", "book_continues"):
        setattr(game, name, getattr(rules, name))
    game.hand_size, game.deal_all = min(rules.hand_sizes(players)), rules.hand_size == WHOLE_DECK
    game.ask_for_card, game.ask_left, game.suit = rules.ask_for == "card", rules.ask_whom == "left", NO_SUIT
    game.limits_asks = game.ask_left or game.ask_for_card
    if game.ask_for_card and tracks & KNOWLEDGE:
        game.tracks |= COUNTS
    game.head_start[:], game.most_head_start = rules.head_starts, max(rules.head_starts)
    game.must_hold, game.hit_continues, game.lucky_draw = rules.must_hold, rules.hit_continues, rules.lucky_draw
    cards = itertools.product(range(rules.ranks), range(rules.copies))
    game.unshuffled[: rules.deck_size] = [card_of(rank, suit * game.ask_for_card) for rank, suit in cards]
    game.hand_over_all = rules.hand_over == "all" and not game.ask_for_card
    game.asked_goes_next = rules.next_player == "asked"
    game.ends_on_empty_hand = rules.ends != "no-asks"
    game.ends_on_empty_pond = rules.ends == "empty-hand-or-pond"
    game.refill = min(rules.refill, rules.deck_size) if rules.ends == "no-asks" else 0
    game.refill_at_once = rules.refill_when == "at-once"
    game.first_out_wins = rules.winner == "first-out"
    return game


@outlined
def copy_seen(game: Game, seat: int, copy: Game) -> None:
    """Copy what one seat can see, the public fields and its own hand, and make that seat the copy's asker."""
    size = _LOG_START - _PUBLIC_START + 8 * game.event_count
    copy_bytes(address_of(copy) + _PUBLIC_START, address_of(game) + _PUBLIC_START, size)
    copy_bytes(address_of(copy.hands[seat]), address_of(game.hands[seat]), _HAND_BYTES)
    copy.held[seat] = game.held[seat]
    copy.asker = seat
    if game.ask_for_card:
        copy_bytes(address_of(copy) + _CARDS_START, address_of(game) + _CARDS_START, _PUBLIC_START - _CARDS_START)
        copy_bytes(address_of(copy.hand_cards[seat]), address_of(game.hand_cards[seat]), _CARDS_BYTES)
        if seat != game.asker:
            clear(copy.known_asks)
            clear(copy.lacked_asks)


@inlined
def original(game: Game) -> Game:
    """The game that a scratch game was copied from, at however many removes."""
    first: Game = game_at(address_of(game) - (SPARES - game.spares) * _GAME_BYTES)
    return first


@inlined
def scratch_copy(game: Game, distance: int) -> Game:
    """What the asker can see, copied into the scratch game that lies `distance` after this one."""
    if game.spares < distance:
        raise RecursionError("rollouts and recall are nested too deeply")
    copy: Game = game_at(address_of(game) + distance * _GAME_BYTES)
    copy.spares = game.spares - distance
    copy_seen(game, game.asker, copy)
    return copy
