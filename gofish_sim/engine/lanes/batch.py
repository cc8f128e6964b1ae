"""`engine/batch.py` and `engine/rows.py` in lanes: play games, a block at a time, and write their rows."""

import ctypes
from ctypes import c_int64

from gofish_sim.engine import rows as column
from gofish_sim.engine.batch import DECK_KEY, LINEUP, STREAM_KEY, Batch
from gofish_sim.engine.lanes.loop import Loop
from gofish_sim.engine.lanes.program import Place, call, cell, counting, function_text, when, while_some
from gofish_sim.engine.lanes.state import LOOK_AHEAD, NOBODY, Shape, State, field, seats_where
from gofish_sim.engine.lanes.streams import derive, nth_word, times
from gofish_sim.engine.lanes.vectors import (
    BOOL,
    BYTE,
    SHORT,
    WORD,
    Value,
    maximum,
    operate,
    where,
)
from gofish_sim.game.state import MEASURES, PLAYING, Game

_UNROLLED = 8


class Order(ctypes.Structure):
    """Which games to play, as places in the batch, filling whole blocks; and each entrant's code and mind."""

    _fields_ = [(name, c_int64) for name in ("games", "length", "entrants", "entrant_count")]


def engine_text(shape: Shape, tracks: int) -> list[str]:
    def play(memory: Place, batch: Place, order: Place) -> None:
        state, games = State(shape, memory, field(batch, Batch, "game").followed()), field(order, Order, "games")
        with counting(shape.width) as lane:
            state.lane_numbers.lane(lane).set(lane)
        with counting(field(order, Order, "length").get(), shape.width) as first:
            block = games.followed()[first]
            _start_games(state, batch, block)
            _play_games(state, tracks, order)
            _write_rows(state, tracks, batch, block)

    def refill(memory: Place, game: Place) -> None:
        Loop(State(shape, memory, game), tracks).refill()

    return [*function_text("entry", shape.width, play), *function_text("refill", shape.width, refill)]


def _start_games(state: State, batch: Place, block: Place) -> None:
    with counting(state.cleared_bytes, 2 * state.shape.width) as offset:
        state.memory.at(offset, SHORT, varies=True).set(0)
    deck_keys, stream_keys, laps = state.spare_words
    with counting(state.shape.width) as lane:
        place, length = block[lane].get() + field(batch, Batch, "place").get(), field(batch, Batch, "plan_length").get()
        lap = operate("udiv", "", place, length)
        plan = field(batch, Batch, "plan").followed()[(place - lap * length) * (LINEUP + state.players)]
        laps.lane(lane).set(field(batch, Batch, "lap").get() + lap)
        deck_keys.lane(lane).set(plan[DECK_KEY].get())
        stream_keys.lane(lane).set(plan[STREAM_KEY].get())
        for seat, entrant in enumerate(state.entrants.places):
            entrant.lane(lane).set(plan[LINEUP + seat].get())
    key = derive(stream_keys.get(), laps.get())
    with counting(state.players) as who:
        state.stream_keys.places[0][who].set(derive(key, who))
    _shuffle(state, derive(deck_keys.get(), laps.get()))


def _shuffle(state: State, key: Value) -> None:
    """Each swap passes over the whole deck so far, which is quicker than reaching into it lane by lane."""
    high, low = cell(0, WORD), cell(0, WORD)
    with counting(state.rules.deck_size) as n:
        with when(n & 3 == 0):
            low.set(nth_word(key, (n >> 2) + 1))
            high.set(low.get() >> 32)
        for half, value in zip((high, low), times(high.get(), low.get(), n + 1), strict=True):
            half.set(value)
        other, moved = cell(high.get() >> 32, BYTE), cell(0, BYTE)
        card = state.game.at(n + Game.unshuffled.offset, BYTE).get().to(BYTE, varies=True)
        state.deck[n].set(card)
        with counting(n + 1, _UNROLLED) as first:
            for ahead in range(_UNROLLED):
                place, is_other = state.deck[first][ahead], other.get() == ahead
                moved.set(moved.get() | where(is_other, place.get(), 0))
                place.set(where(is_other, card, place.get()))
            other.set(other.get() - _UNROLLED)
        state.deck[n].set(moved.get())


def _play_games(state: State, tracks: int, order: Place) -> None:
    """Every game that is still going makes one ask at each step."""
    loop, moved, step = Loop(state, tracks), cell(True, BOOL), cell(0, WORD, varies=False)

    def playing() -> Value:
        loop.end_or_find_asker(moved.get())
        if tracks & MEASURES:
            _follow_lead(state, step.get())
        return state.ending.get() == PLAYING

    loop.deal()
    with while_some(playing) as on:
        _choose(state, on, order)
        with when(step.get() & LOOK_AHEAD - 1 == 0):
            loop.look_ahead()
        asks = state.ending.get() == PLAYING
        loop.ask(where(asks, state.asker.get(), NOBODY), where(asks, state.target.get(), NOBODY), state.bit.get())
        moved.set(asks)
        step.set(step.get() + 1)


def _choose(state: State, on: Value, order: Place) -> None:
    """Call each strategy that is to ask in some lane. It sets `target` and `bit`, or drops the game."""
    asking = where(on, state.entrants[state.asker.get()], NOBODY)
    with counting(field(order, Order, "entrant_count").get()) as entrant:
        choosing, code = asking == entrant.to(SHORT), field(order, Order, "entrants").followed()[entrant * 2]
        with when(choosing):
            state.choosing.set(choosing)
            call(code.followed().pointer, state.memory, state.game, code[1].followed())


def _leaders(state: State) -> Value:
    return seats_where([books == state.most_books.get() for books in state.books.all()])


def _follow_lead(state: State, asks: Value) -> None:
    level, leader = _leaders(state), state.leader.get()
    state.leaders[asks].set(level)
    is_new = (level & level - 1 == 0) & (level != leader)
    state.lead_changes.set(state.lead_changes.get() + (is_new & (leader != 0)))
    state.leader.set(where(is_new, level, leader))


def _write_rows(state: State, tracks: int, batch: Place, block: Place) -> None:
    sizes, asks, most = state.hand_sizes.all(), state.asks.get(), state.most_books.get()
    out = seats_where([size == 0 for size in sizes])
    won = where(state.rules.first_out_wins & (out != 0), out, _leaders(state))
    comeback, sat_out = cell(0, SHORT), cell(0, SHORT)
    for seat, size in enumerate(sizes):
        deficit = maximum(state.deficits[seat], most - state.books[seat])
        comeback.set(maximum(comeback.get(), where(won & 1 << seat != 0, deficit, 0)))
        sat_out.set(maximum(sat_out.get(), where(size == 0, asks - state.last_seen[seat], 0)))
    winners, ending = cell(won, SHORT), cell(maximum(state.ending.get(), PLAYING), SHORT)
    places = [state.asks, state.turns, ending, winners, comeback, *state.entrants.places, *state.books.places]
    with counting(state.shape.width) as lane:
        game, width = block[lane].get(), field(batch, Batch, "row_width").get()
        row = field(batch, Batch, "row").followed()[game * width]
        values = [field(batch, Batch, "index").get() + game, *(place.lane(lane).get() for place in places)]
        for n, value in enumerate(values):
            row[n].set(value)
        if tracks & MEASURES:
            at_half = state.leaders[values[column.ASKS] >> 1].lane(lane).get()
            measures = [place.lane(lane).get() for place in (state.hits, state.choices, state.lead_changes)]
            measures += [values[column.WINNERS] & at_half == 0, sat_out.lane(lane).get()]
            for n, value in enumerate(measures, len(values)):
                with when(width > n):
                    row[n].set(value)
