"""Saying what a broken strategy did, where, and how to see it again."""

from gofish_sim.errors import RunError
from gofish_sim.game.loop import askable_ranks, askable_seats
from gofish_sim.game.state import Game
from gofish_sim.players.diagnosis import explain_exception
from gofish_sim.runs.table import IllegalAsk, Table


class StrategyError(RunError):
    """A strategy raised, asked illegally or never returned. The arguments are the message, its label and the game."""

    def __str__(self) -> str:
        return str(self.args[0])

    @property
    def label(self) -> str:
        return str(self.args[1])

    @property
    def game(self) -> int:
        return int(self.args[2])


def strategy_error(table: Table, error: BaseException | None, timeout: float = 0) -> StrategyError:
    """The error for a table that stopped on an exception or, if there is none, on a timeout."""
    game, index, setup = table.game, table.batch.index, table.setup
    player = table.player_at(game.asker)
    if error is None:
        what, why = "did not return", f"No game finished for {timeout:g} seconds (--timeout)."
    elif isinstance(error, IllegalAsk):
        what, why = "asked illegally", f"It returned {error.args}, but {why_illegal(game, *error.args)}."
    else:
        what, why = "raised an error", explain_exception(error)
        why += "\nWith @strategy(compiled=False) the error comes with its line." if player.code else ""
        why += "\nA debugger needs --jobs 1." if type(error).__name__ == "BdbQuit" else ""
    options = ["--no-save", *(["--timeout", f"{timeout:g}"] if error is None else [])]
    message = (
        f"The strategy {player.entrant.label} {what} in game {index}, seed {setup.seed}. {why}\n"
        f"Position: {position(game)}\nTo reproduce: {setup.command(index + 1, *options)}"
    )
    return StrategyError(message, player.entrant.label, index)


def why_illegal(game: Game, target: int, rank: int) -> str:
    if not 0 <= target < game.players:
        return f"there is no seat {target}"
    if target == game.asker:
        return f"seat {target} is its own"
    if not askable_seats(game) >> target & 1:
        return f"seat {target} has no cards"
    if not 0 <= rank < game.ranks:
        return f"there is no rank {rank}"
    assert not askable_ranks(game) >> rank & 1
    return f"it holds no card of rank {rank}" if game.must_hold else f"rank {rank} is no longer in play"


def position(game: Game) -> str:
    """The asker's view, in the terms that a strategy's author uses."""
    return (
        f"me={game.asker}, asks={game.asks}, hand={game.hands[game.asker][: game.ranks]}, "
        f"hand_sizes={game.hand_sizes[: game.players]}, books={game.books[: game.players]}, pond_size={game.pond_size}"
    )
