"""Measures how teams of AI levels and scripted novices do in Lord of the Rings, all on the same deals.

    python benchmarks/lotr_teams.py greedy,rusher greedy,hoarder --games 400
    python benchmarks/lotr_teams.py 5xgreedy 5xsearch --sauron 10 --paired

A team moves one seat on with each deal. The AI is told that the novices' seats are held by players.

A novice's hobbit counts as *let go* if it is put out and an AI seat could have prevented that, since the last tile or
roll, with an option that takes no luck and leaves prospects of over 10%. Every option is tried by the real rules.
"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import comb, sqrt
from random import Random
from time import process_time
from typing import NamedTuple

from lotr_novices import NOVICES

from tablestream.ai.intervals import rate_interval
from tablestream.ai.levels import LEVELS, Bot, make_bot
from tablestream.ai.selfplay import Played, play_game
from tablestream.rules import Action, Asking, Chance, Event, Game, Seat, SeededChance, Setup
from tablestream.rules.title import Title
from tablestream.titles.lotr import events as ev
from tablestream.titles.lotr.actions import DiscardCard
from tablestream.titles.lotr.frames import TilePhase
from tablestream.titles.lotr.game import LotrGame
from tablestream.titles.lotr.title import TITLE

OTHERWISE_LOST = 0.1
LUCK = (ev.TileTurnedUp, ev.DieRolled)


class Result(NamedTuple):
    """What one game adds to the figures."""

    won: bool
    hobbit_out: bool
    novice_out: bool
    let_go: bool


def team(text: str) -> list[str]:
    """Read names with commas between them, each with a count if it is repeated: "3xgreedy,rusher"."""
    names = []
    for part in text.split(","):
        count, name = (int(part[0]), part[2:]) if part[:1].isdecimal() and part[1:2] == "x" else (1, part)
        if name not in LEVELS and name not in NOVICES:
            raise ArgumentTypeError(f"{name!r} is not one of {', '.join([*LEVELS, *NOVICES])}.")
        names += [name] * count
    if len(names) not in TITLE.traits.seat_counts:
        raise ArgumentTypeError(f"A team has 2 to 5 seats, not {len(names)}.")
    return names


def asked(asking: str | None) -> Title:
    """Return the title with every seat on one setting for windows."""

    class Asked(LotrGame):
        def __init__(self, setup: Setup, chance: Chance) -> None:
            super().__init__(setup, chance)
            self.asking = (Asking[asking.upper()],) * setup.seats

    return replace(TITLE, game=Asked) if asking else TITLE


def play(title: Title, names: list[str], deal: int, arguments: Namespace) -> Result:
    seated = [names[(seat - deal) % len(names)] for seat in range(len(names))]
    bots = [NOVICES[name]() if name in NOVICES else make_bot(name, title) for name in seated]
    novices = tuple(Seat(seat) for seat, name in enumerate(seated) if name in NOVICES)
    setup = title.traits.setup(len(names), {"sauron": arguments.sauron, "rules": arguments.rules})
    setup = replace(setup, rules_version=arguments.rules_version)
    played = play_game(title, setup, bots, f"{arguments.seed}/{deal}", () if arguments.untold else novices)
    out = {event.seat for event in played.events if isinstance(event, ev.HobbitEliminated)}
    novice_out = not out.isdisjoint(novices)
    let_go = novice_out and was_let_go(title, played, bots, novices)
    return Result(bool(played.game.outcome().winners), bool(out), novice_out, let_go)


def was_let_go(title: Title, played: Played, bots: Sequence[Bot], novices: tuple[Seat, ...]) -> bool:
    game, _ = title.new_game(played.game.setup, SeededChance(played.seed))
    chances: list[tuple[Game, Seat]] = []
    for seat, action in played.moves:
        if seat not in novices:
            chances.append((game.copy(), seat))
        for event in game.act(seat, action):
            if isinstance(event, LUCK):
                chances.clear()
            elif isinstance(event, ev.HobbitEliminated) and event.seat in novices:
                for before, chooser in chances:
                    options = [option for decision in before.decisions(chooser) for option in decision.options]
                    if any(saves(before.copy(), chooser, option, event.seat, bots, novices) for option in options):
                        return True
    return False


def saves(
    game: LotrGame, seat: Seat, option: Action, hobbit: Seat, bots: Sequence[Bot], novices: tuple[Seat, ...]
) -> bool:
    """Return whether an option gets a hobbit to the next tile with no luck, in a game that isn't lost."""
    if isinstance(option, DiscardCard):
        return False
    events: list[Event] = game.act(seat, option)
    while not game.over and not isinstance(game.agenda[-1], TilePhase):
        mover = game.required()[0].seat
        recall = partial(game.knowledge, mover, (), novices)
        events += game.act(mover, bots[mover].choose(game.decisions(mover), recall, Random(0)))
    game.people = novices
    lucky = any(isinstance(event, LUCK) for event in events)
    return hobbit in game.table.living and not lucky and TITLE.tactics.evaluate(game, seat) > OTHERWISE_LOST


def summary(results: list[Result]) -> str:
    wins = [result for result in results if result.won]
    low, high = rate_interval(len(wins), len(results))
    out, novice_out = sum(win.hobbit_out for win in wins), sum(win.novice_out for win in wins)
    return (
        f"won {len(wins)} of {len(results)}, {len(wins) / len(results):.1%} ({low:.0%} to {high:.0%}); "
        f"a hobbit out in {out / max(1, len(wins)):.1%} of wins, a novice's in {novice_out / max(1, len(wins)):.1%}; "
        f"let go in {sum(result.let_go for result in results)} games"
    )


def comparison(first: list[Result], other: list[Result]) -> str:
    """Return the paired difference in wins, with its 95% interval and McNemar's exact test."""
    gained = sum(ours.won > theirs.won for ours, theirs in zip(other, first, strict=True))
    dropped = sum(ours.won < theirs.won for ours, theirs in zip(other, first, strict=True))
    deals, differing = len(first), gained + dropped
    spread = 1.96 * sqrt(differing - (gained - dropped) ** 2 / deals) / deals
    p = min(1, 2 * sum(comb(differing, count) for count in range(min(gained, dropped) + 1)) / 2**differing)
    return (
        f"won {gained} deals that the first team lost, and lost {dropped} that it won: "
        f"{100 * (gained - dropped) / deals:+.1f} ± {100 * spread:.1f} points, two-sided p = {p:.2g}"
    )


def main() -> None:
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("teams", nargs="+", type=team, metavar="TEAM", help="such as greedy,rusher or 5xsearch")
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--seed", default="report")
    parser.add_argument("--sauron", choices=("10", "12", "15"), default="12")
    parser.add_argument("--rules", choices=("standard", "strict"), default="standard")
    parser.add_argument("--rules-version", type=int, choices=sorted(TITLE.older_rules_versions))
    parser.add_argument("--asking", choices=[asking.name.lower() for asking in Asking])
    parser.add_argument("--untold", action="store_true", help="let the AI take the novices for AI seats")
    parser.add_argument("--paired", action="store_true", help="compare each team with the first, deal by deal")
    arguments = parser.parse_args()
    if arguments.games < 1:
        parser.error("--games must be 1 or more.")
    title, first = asked(arguments.asking), None
    for names in arguments.teams:
        began = process_time()
        results = [play(title, names, deal, arguments) for deal in range(arguments.games)]
        each = (process_time() - began) / arguments.games
        print(f"{','.join(names)}: {summary(results)}; {each:.2f} CPU-seconds a game", flush=True)
        if first and arguments.paired:
            print(f"  {comparison(first, results)}", flush=True)
        first = first or results


if __name__ == "__main__":
    main()
