"""Measure the tips that were drawn from champion's play, and write findings/tips/.

A tip names a kind of ask to avoid. It is measured alone at a table of `expert`, in two ways: what champion loses if it
makes a card counter's ask whenever that breaks the tip, and what a card counter gains by keeping that one tip.
"""

import math
from pathlib import Path

import gofish_sim
from gofish_sim import Rng, best_ask, chance, legal_asks, strategy, unseen
from gofish_sim.engine.match import Match
from gofish_sim.engine.player import prepare
from gofish_sim.engine.tournament import arrange
from gofish_sim.learning import NOTES
from gofish_sim.players.loading import built_in
from gofish_sim.reports import figures
from gofish_sim.reports.spreadsheet import to_csv
from gofish_sim.storage.files import write_file

FOLDER = Path(__file__).parent / "findings" / "tips"
GAMES, WATCHED_GAMES, SEED = 60_000, 300, 2026
TABLES = (2, 4)
WAIT, HIDE, REST, LONE = range(1, 5)
TIPS = {WAIT: "Leave a sure pair", HIDE: "Hide an early pair", REST: "Rest a cold pile", LONE: "Keep a lone card quiet"}
champion = built_in("champion").strategy


def tip_broken(view, target, rank):
    """The tip that an ask breaks, or 0."""
    hit, held, shown = chance(view, target, rank), view.hand[rank], view.known[view.me, rank] > 0
    if hit == 1.0:
        return WAIT * (held + view.known[target, rank] == 2 and view.pond_size > 20)
    if held == 1:
        return LONE * (not shown and unseen(view, rank) == 3)
    return REST * (hit < 0.25 and view.pond_size > 5) if shown else HIDE * (view.pond_size > 24)


def score(view, mind, target, rank):
    """As `counting` scores an ask, but one that breaks the tip being kept ranks below every other that could hit."""
    hit = chance(view, target, rank)
    usual = hit * (view.hand[rank] + 0.01) ** 2 + 100 * (hit == 1.0)
    return usual * 1e-6 if tip_broken(view, target, rank) == mind.keeps else usual


@strategy(keeps=-1)
def counter(view, mind, rng):
    return best_ask(score, view, mind, rng)


@strategy(keeps=-1, drops=-1, notes=NOTES)
def lapsing(view, mind, rng):
    target, rank = best_ask(score, view, mind, rng)
    if tip_broken(view, target, rank) == mind.drops:
        return target, rank, -1
    return champion(view, mind, rng)


def changes(player, parameter, players):
    """For each tip: how far setting the parameter to it moves the win rate, and half the width of that interval."""

    def record(tip):
        seats = [(player, {parameter: tip}), *["expert"] * (players - 1)]
        found = gofish_sim.run(seats, table=True, games=GAMES, seed=SEED + tip).to_dict()["strategies"][0]
        return found["win_rate"], (found["win_rate_ci"][1] - found["win_rate_ci"][0]) / 2

    (usual, usual_half), *records = map(record, [-1, *TIPS])  # each has deals of its own, so errors add in quadrature
    return [(rate - usual, math.hypot(half, usual_half)) for rate, half in records]


def positions(players):
    """Wherever champion is to ask: the tips that its legal asks break, that its own does, and that expert's would."""
    tournament = arrange(["champion", *["expert"] * (players - 1)], table=True, fixed_seats=True, seed=SEED)
    entrants = prepare(tournament)
    expert, mind, rng = entrants[1].sit_down(Rng(SEED))
    for index in range(WATCHED_GAMES):
        match = Match(tournament, index, players=entrants)
        while not match.over:
            if match.game.asker > 0:
                match.step()
                continue
            view = match.view(0)
            broken = {ask: tip_broken(view, *ask) for ask in legal_asks(view)}
            yield set(broken.values()), broken[match.step()], broken[expert(view, mind, rng)[:2]]


def measured(players):
    seen, losses, gains = (
        list(positions(players)),
        changes(lapsing, "drops", players),
        changes(counter, "keeps", players),
    )
    for (tip, name), (loss, loss_half), (gain, gain_half) in zip(TIPS.items(), losses, gains, strict=True):
        tempted = [asks for legal, *asks in seen if tip in legal and len(legal) > 1]
        champions, experts = zip(*tempted, strict=True)
        yield {
            "players": players,
            "tip": name,
            "worth_to_champion": -loss,
            "worth_to_champion_margin": loss_half,
            "worth_to_counter": gain,
            "worth_to_counter_margin": gain_half,
            "positions": len(tempted),
            "champion_breaks_it": champions.count(tip) / len(tempted),
            "expert_breaks_it": experts.count(tip) / len(tempted),
        }


def chart(rows):
    figure = figures.new_figure("What each tip is worth to champion")
    axes = figure.subplots()
    for n, players in enumerate(TABLES):
        table = [row for row in rows if row["players"] == players]
        worths, margins = ([100 * row[f"worth_to_champion{end}"] for row in table] for end in ("", "_margin"))
        places = [place + 0.36 * (n - 0.5) for place in range(len(TIPS))]
        axes.barh(places, worths, 0.34, xerr=margins, color=figures.colour(n), label=f"{players} players")
    axes.axvline(0, color=figures.GREY, linewidth=1)
    axes.set(yticks=range(len(TIPS)), yticklabels=TIPS.values(), xlabel="Points of win rate against expert")
    axes.invert_yaxis()
    figure.legend(loc="outside lower center", ncols=2, fontsize=9)
    return figure


if __name__ == "__main__":
    rows = [row for players in TABLES for row in measured(players)]
    write_file(FOLDER / "tips.csv", to_csv(rows))
    figures.save(lambda: chart(rows), FOLDER, "chart")
