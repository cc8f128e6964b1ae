"""Playing the same games in lanes and in the ordinary loop."""

from gofish_sim.engine.lanes.table import Lanes
from gofish_sim.engine.player import prepare
from gofish_sim.engine.rows import ENDING
from gofish_sim.engine.table import Table


def in_lanes(tournament, start, stop, width=0):
    """A table whose games lanes have played, as far as they can."""
    players = prepare(tournament)
    lanes, table = Lanes(tournament, players, width), Table(tournament, players, start, stop)
    assert lanes.share(tournament.setup), [each.refusal for each in Lanes(tournament, players).strategies.values()]
    lanes.compile()
    lanes.play(table)
    return table


def share_played_alike(tournament, start=0, stop=300, width=0):
    """Check that lanes change no row, and return the share of the games that they played."""
    ours, theirs = in_lanes(tournament, start, stop, width), Table(tournament, prepare(tournament), start, stop)
    share = (ours.rows[:, ENDING] > 0).mean()
    ours.play_all()
    theirs.play_all()
    assert ours.rows.tolist() == theirs.rows.tolist()
    return share
