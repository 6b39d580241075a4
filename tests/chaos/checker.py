"""Says which guarantees the evidence breaks.

It shares no code with how the engine folds a log, how scoring rates, or how a tournament adds up. It borrows the
titles' own redaction, and `tablestream verify`.
"""

import hashlib
from collections import Counter, defaultdict
from functools import cached_property
from math import isclose
from typing import NamedTuple

from openskill.models import PlackettLuce

from tablestream.api.envelope.v1.envelope_pb2 import MatchExport
from tablestream.api.v1.tournament_pb2 import TOURNAMENT_STATUS_FINISHED
from tablestream.engine.exports.verification import Unverified, verify
from tablestream.rules import redact
from tablestream.rules.registry import load_title


class Violation(NamedTuple):
    kind: str
    detail: str


class _Match:
    """One log, as its title's messages."""

    def __init__(self, log):
        self.ids = [stream_id for stream_id, _ in log]
        self.records = [record for _, record in log]
        self.info = self.records[0].entry.match_events[0].match_created.match
        self.title = load_title(self.info.title)
        events = (event for record in self.records for event in record.entry.match_events)
        self.result = next((event.match_ended.result for event in events if event.HasField("match_ended")), None)

    @cached_property
    def entries(self):
        typed = self.title.wire.message("Entry")
        return {each.entry.version: typed.FromString(each.entry.SerializeToString()) for each in self.records}


def check(evidence):
    """Return every violation."""
    return list(violations_in(evidence))


def violations_in(evidence):
    """Yield them, from the quickest check to the slowest."""
    yield from (Violation("client-failed", error) for error in evidence.records.errors)
    yield from (Violation("process-crashed", line) for started, line in evidence.exits_unasked if started)
    matches = {match_id: _Match(log) for match_id, log in evidence.logs.items()}
    for run in (_matches, _results, _ratings, _standings, _commands, _updates, _exports):
        yield from (Violation(*each) for each in run(evidence, matches))


def request_key(command):
    """Return the digest under which the log keeps a player's request id."""
    return hashlib.blake2b(f"player {command.player_id} 0 {command.request_id}".encode(), digest_size=12).digest()


def _commands(evidence, matches):
    unclaimed = defaultdict(list)
    for match_id, match in matches.items():
        for record in match.records:
            if record.entry.actor.player_id:
                unclaimed[match_id, record.request_key].append(record.entry.version)
    for command in evidence.records.commands:
        versions = unclaimed.pop((command.match_id, request_key(command)), [])
        what = f"{command.match_id}: request {command.request_id}"
        if len(versions) > 1:
            yield "command-repeated", f"{what} is in the log at {versions}"
        if command.refusal and versions:
            yield "refused-command-stored", f"{what} was refused as {command.refusal}, but is at {versions}"
        if command.version and command.version not in versions:
            yield "command-lost", f"{what} was acknowledged as {command.version}, and is at {versions or 'none'}"
        elif command.version:
            entry = matches[command.match_id].entries[command.version]
            stored = entry.actor.player_id, entry.actor.seat, entry.action
            if stored != (command.player_id, command.seat, command.action):
                yield "command-changed", f"{what} isn't what version {command.version} holds"
    for (match_id, _), versions in unclaimed.items():
        yield "command-invented", f"{match_id}: no client sent the player's move at {versions}"


def _updates(evidence, matches):
    for (match_id, seat), updates in evidence.records.updates.items():
        match, who = matches.get(match_id), f"{match_id}: {'a spectator' if seat is None else f'seat {seat}'}"
        for previous, update in zip([0, *(each.version for each in updates)], updates, strict=False):
            if update.version != previous + 1 or update.reset:
                yield "versions-broken", f"{who} got {update.version} after {previous}{', as a reset' * update.reset}"
            if match is None or not _is_in_log(update, seat, match):
                yield "update-not-in-log", f"{who} saw a version {update.version} that the log doesn't have"
        if match and match.result and not updates[-1].HasField("result"):
            yield "versions-broken", f"{who} got nothing after {updates[-1].version}, and the match went on to its end"


def _is_in_log(update, seat, match):
    entry = match.entries.get(update.version)
    if entry is None or (entry.time, entry.match_events) != (update.time, update.match_events):
        return False
    if update.HasField("result") and update.result != match.result:
        return False
    read = match.title.wire.events.from_message
    return [redact(read(event), seat) for event in entry.events] == [read(event) for event in update.events]


def _matches(evidence, matches):
    announced = {*evidence.records.tables.values(), *(table.match_id for table in evidence.tournament_tables)}
    for match_id in announced - matches.keys():
        yield "match-lost", f"{match_id} was announced, and has no log"
    for match_id, match in matches.items():
        if match_id not in announced:
            yield "match-unannounced", f"{match_id} is the match of no table"
        numbered = [(f"{version}-0", version) for version in range(1, len(match.ids) + 1)]
        if list(zip(match.ids, (record.entry.version for record in match.records), strict=True)) != numbered:
            yield "log-broken", f"{match_id}: the log's versions don't count from 1"
        if match.result is None:
            yield "match-unfinished", f"{match_id} stands at version {len(match.ids)}"


def _exports(evidence, matches):
    for match_id, match in matches.items():
        if match.result is None:
            continue
        export = evidence.exports.get(match_id)
        if export is None or list(export.entries) != list(match.entries.values()):
            yield "export-differs", f"{match_id}: the export is missing, or isn't the log"
        if export is not None:
            try:
                verify(match.title, MatchExport.FromString(export.SerializeToString()))
            except Unverified as error:
                yield "export-unverified", f"{match_id}: {error}"


def _results(evidence, matches):
    counts = Counter(entry.match.id for entry in evidence.ledger)
    for match_id, match in matches.items():
        if match.result is not None and counts[match_id] != 1:
            yield (
                "result-repeated" if counts[match_id] else "result-lost",
                f"{match_id}: scored {counts[match_id]} times",
            )
    for position, entry in enumerate(evidence.ledger, 1):
        match = matches.get(entry.match.id)
        if match is None or (entry.position, entry.match, entry.result) != (position, match.info, match.result):
            yield "result-differs", f"the ledger's entry {position} isn't how {entry.match.id} ended"
    streamed = [(result.position, result.match_id, list(result.scores)) for result in evidence.records.results]
    if streamed != [(entry.position, entry.match.id, list(entry.result.scores)) for entry in evidence.ledger]:
        yield "result-stream-differs", f"WatchResults sent {len(streamed)} results, which aren't the ledger's"


def _ratings(evidence, matches):
    """Rate again from the ledger's order and places, with the parameters that the manual states."""
    model = PlackettLuce(mu=25, sigma=25 / 3, beta=25 / 6, tau=25 / 300, kappa=0.0001)
    skills, counts = defaultdict(model.rating), Counter()
    for entry in evidence.ledger:
        if entry.match.rated:
            players = [(entry.match.title, seat.player_id) for seat in entry.match.seats]
            teams = model.rate([[skills[player]] for player in players], ranks=[float(p) for p in entry.places])
            skills.update({player: skill for player, (skill,) in zip(players, teams, strict=True)})
            counts.update(players)
    for source, ratings in evidence.ratings.items():
        for player in sorted(ratings.keys() | counts.keys()):
            given, due = ratings.get(player), skills[player]
            if given is None or not _close(
                (given.mu, given.sigma, given.match_count), (due.mu, due.sigma, counts[player])
            ):
                yield "ratings-differ", f"{source}: {player[1]} should have mu {due.mu:.3f} after {counts[player]}"


def _standings(evidence, matches):
    """Add the points up again from the logs' places. Nobody leaves, and there are no byes."""
    rebuilt = evidence.standings.get("rebuilt")
    if rebuilt is None or rebuilt.tournament.status != TOURNAMENT_STATUS_FINISHED:
        yield "tournament-unfinished", "the tournament has no final standings"
        return
    by_place = {len(each.by_place): each.by_place for each in rebuilt.tournament.format.points}
    points, played = Counter(), Counter()
    for table in evidence.tournament_tables:
        match = matches.get(table.match_id)
        places = list(match.result.places) if match and match.result else []
        for seat, place in zip(table.seats, places, strict=False):
            tied = places.count(place)
            points[seat.entrant_id] += sum(by_place[len(places)][place - 1 : place - 1 + tied]) / tied
            played[seat.entrant_id] += 1
    for source, answer in evidence.standings.items():
        given = {line.entrant_ids[0]: (line.points, line.played) for line in answer.standings}
        if given.keys() != played.keys() or not all(_close(given[e], (points[e], played[e])) for e in played):
            yield "standings-differ", f"{source}: the points aren't those of the matches' places"
        elif answer.standings != rebuilt.standings:
            yield "standings-differ", f"{source}: the standings aren't the rebuilt ones"


def _close(given, due):
    return all(isclose(one, other, abs_tol=1e-5) for one, other in zip(given, due, strict=True))
