"""Measures what scripted cheats get against honest players of their own strength.

Matches run on the engine's own clocks and controls, with the time passed in, and go through scoring's and the
tournaments' own rules. Every strategy plays the same deals, from each seat in turn. A seat that is taken over is played
by the server's default AI, which is far stronger than `random`.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from statistics import fmean

from tablestream.ai.levels import make_bot
from tablestream.api.store.v1.scoring_pb2 import LedgerEntry, TitleCareer
from tablestream.api.store.v1.tournaments_pb2 import TournamentEvent
from tablestream.api.v1 import match_pb2
from tablestream.api.v1.control_pb2 import Control
from tablestream.api.v1.tournament_format_pb2 import TournamentFormat
from tablestream.engine.domain import controls
from tablestream.engine.exports.offline import OfflineMatch
from tablestream.rules import Seat, redact
from tablestream.rules.chance import seed_from_text
from tablestream.rules.registry import load_title
from tablestream.rules.title import Title
from tablestream.scoring.domain import careers, rating_changes, ratings
from tablestream.scoring.domain.reports import read_report
from tablestream.tournaments.domain.competition import Competition, Round, Table
from tablestream.tournaments.domain.points import table_awards

SEATS = 4
THINKING_MS = 5000
CLOCK = {"allowance": {"seconds": 60}, "bank": {"seconds": 300}}
LIMIT = 1.25
"""The round's time limit for a staller, as a multiple of the time that the deal took with honest play."""


class Match(OfflineMatch):
    """A match in which one seat follows a strategy."""

    def __init__(self, title: Title, level: str, deal: int, length: int = 0) -> None:
        """`length` is how many decisions the deal has with honest play."""
        self.title, self.level, self.cheat, self.length = title, level, Seat(deal % SEATS), length
        self.events, self.rng = [], Random(deal)
        seats = [{"player_id": f"p{seat}"} for seat in range(SEATS)]
        info = match_pb2.MatchInfo(id=f"m{deal}", seats=seats, clock=CLOCK, rated=True)
        super().__init__(title, info, seed_from_text(str(deal)), 0)

    @property
    def progress(self) -> float:
        return self.state.version / self.length

    @property
    def away(self) -> bool:
        return bool(self.state.occupants[self.cheat].bot_level)

    @property
    def behind(self) -> bool:
        return self.state.game.outcome().places[self.cheat] > 1

    def store(self, pending) -> None:
        super().store(pending)
        self.events += pending.events

    def control(self, kind: str, *, by_cheat: bool = False, **body) -> None:
        pending, (seat, sender) = self.pending(), (self.cheat, f"p{self.cheat}") if by_cheat else (None, "")
        controls.carry_out(pending, controls.CONTROLS[kind], Control(**{kind: body}), seat, sender)
        self.store(pending)

    def move(self, seat: Seat, thinking_ms: int = THINKING_MS) -> None:
        game, stand_in = self.state.game, self.state.occupants[seat].bot_level
        asked = [decision for decision in game.required() if decision.seat == seat]
        action = make_bot(stand_in or self.level, self.title).choose(
            asked, lambda: game.knowledge(seat, [redact(event, seat) for event in self.events]), self.rng
        )
        self.now += 0 if stand_in else thinking_ms
        pending = self.pending()
        pending.sign(seat, "" if stand_in else f"p{seat}", bot=bool(stand_in))
        pending.move(seat, action, required=True, by_player=not stand_in)
        self.store(pending)

    def stay_away(self) -> None:
        if self.away:
            self.move(self.cheat)
        else:
            self.now = max(self.now, self.state.seats[self.cheat].deadline_ms)
            self.control("expire")

    def come_back(self) -> None:
        if self.away:
            self.control("reclaim", by_cheat=True)
        self.move(self.cheat)

    def stall(self) -> None:
        """Move at the last moment, until the round's time limit."""
        limit, deadline = int(LIMIT * self.length * THINKING_MS), self.state.seats[self.cheat].deadline_ms
        if self.away or deadline <= limit:
            self.move(self.cheat, max(0, deadline - self.now - 1))
        else:
            self.now = max(self.now, limit)
            self.control("end", time_called=True)

    def run(self, strategy: "Callable[[Match], None]") -> "Match":
        """Have the others answer first, and the strategy take a step whenever only its seat is awaited."""
        while self.state.result is None:
            others = [decision.seat for decision in self.state.game.required() if decision.seat != self.cheat]
            self.move(others[0]) if others else strategy(self)
        return self


def playing(match: Match) -> None:
    match.move(match.cheat)


def reclaiming_late(match: Match) -> None:
    match.stay_away() if match.progress < 0.9 else match.come_back()


def stalling_when_behind(match: Match) -> None:
    match.stall() if match.progress > 0.5 and match.behind else playing(match)


def resigning_when_behind(match: Match) -> None:
    if match.progress > 0.5 and match.behind and not match.away:
        match.control("resign", by_cheat=True)
    else:
        playing(match)


def away_within_the_share(match: Match) -> None:
    match.stay_away() if 0.72 < match.progress < 0.92 else match.come_back()


CHEATS = {
    "never moving": Match.stay_away,
    "reclaiming late": reclaiming_late,
    "stalling to the limit": Match.stall,
    "stalling when behind": stalling_when_behind,
    "resigning when behind": resigning_when_behind,
}
TOLERATED = {"away for a fifth": away_within_the_share}
"""This stays near the share that a player may miss, so on some deals it isn't caught."""


@dataclass(frozen=True)
class Gain:
    """What the seat got, as the mean over the deals."""

    board_wins: float
    wins: float
    points: float
    mu: float
    value: float


def entry_of(match: Match) -> LedgerEntry:
    report = match_pb2.FinishedMatch(format_version=1, match=match.state.info, result=match.state.result)
    return read_report(report.SerializeToString())


def gain_of(match: Match) -> tuple[float, ...]:
    entry, seat = entry_of(match), match.cheat
    changes = rating_changes.decide(entry, [TitleCareer() for _ in range(SEATS)])
    after = changes[seat].after if changes else ratings.starting_skill()
    leavers = [number for number, ending in enumerate(entry.result.endings) if ending.leaver]
    recorded = TournamentEvent.ResultRecorded(scores=entry.result.scores, places=entry.places, leavers=leavers)
    table = Table(1, tuple(range(SEATS)), result=recorded)
    award = table_awards(Competition(TournamentFormat(stages=[{"table_size": SEATS}])), Round(1, 0, [table]), table)
    mu = after.mu - ratings.starting_skill().mu
    return seat in entry.result.winners, seat in entry.winners, award[seat].points, mu, ratings.shown(after).value


def compare(title: Title, level: str, deals: int, strategies: "dict[str, Callable[[Match], None]]") -> dict[str, Gain]:
    """Return what playing and each strategy get, among newcomers who all play at this level."""
    honest = [Match(title, level, deal).run(playing) for deal in range(deals)]
    played = {"playing": honest}
    for name, strategy in strategies.items():
        played[name] = [Match(title, level, deal, honest[deal].state.version).run(strategy) for deal in range(deals)]
    return {name: Gain(*map(fmean, zip(*map(gain_of, matches), strict=True))) for name, matches in played.items()}


def feed(wins: int, feeders: int) -> list[float]:
    """Return a player's rating after each win in one day, at tables of two, over so many accounts in turn."""
    parts, values = [TitleCareer() for _ in range(1 + feeders)], []
    for number in range(wins):
        feeder = 1 + number % feeders
        entry = LedgerEntry(match={"seats": [{"player_id": "p0"}, {"player_id": f"p{feeder}"}]}, places=[1, 2])
        entry.result.end_time.seconds = number * 86_400 // wins
        entry.result.endings.extend([match_pb2.SeatEnding(decisions={"own": 50})] * 2)
        pair = [parts[0], parts[feeder]]
        rating_changes.apply(entry, rating_changes.decide(entry, pair), pair)
        values.append(ratings.shown(careers.skill_of(parts[0])).value)
    return values


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--title", default="elgrande", help="a competitive title")
    parser.add_argument("--deals", type=int, default=200, help="how many deals each strategy plays")
    arguments = parser.parse_args()
    for level in ("random", "greedy"):
        print(f"{'everybody is ' + level:24} board wins   wins  points      mu   value")
        for name, gain in compare(load_title(arguments.title), level, arguments.deals, CHEATS | TOLERATED).items():
            print(
                f"{name:24}{gain.board_wins:11.0%}{gain.wins:7.0%}{gain.points:8.2f}{gain.mu:+8.2f}{gain.value:+8.2f}"
            )
    print("value after so many fed wins     1      5     10     20    100")
    for feeders in (1, 3, 100):
        values = feed(100, feeders)
        print(f"{f'from {feeders} accounts':27}" + "".join(f"{values[n - 1]:7.1f}" for n in (1, 5, 10, 20, 100)))


if __name__ == "__main__":
    main()
