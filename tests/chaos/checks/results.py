"""Checks the ledger against the logs, and the ratings and standings against what the checker works out itself."""

from collections import Counter, defaultdict
from math import isclose

from openskill.models import PlackettLuce

from tablestream.api.v1.match_pb2 import END_REASON_ABORTED, OCCUPANCY_RESIGNED, OCCUPANCY_TIMED_OUT
from tablestream.api.v1.tournament_pb2 import TOURNAMENT_STATUS_FINISHED
from tests.chaos.evidence import SOURCES
from tests.chaos.registry import finds

_LEAVERS = (OCCUPANCY_RESIGNED, OCCUPANCY_TIMED_OUT)


@finds("result-repeated", "result-lost", "result-differs", "result-stream-differs")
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
    streamed = [(r.position, r.match_id, r.scores, r.places, r.winners) for _, r in evidence.records.results]
    if streamed != [(e.position, e.match.id, e.result.scores, e.places, e.winners) for e in evidence.ledger]:
        yield "result-stream-differs", f"WatchResults sent {len(streamed)} results, which aren't the ledger's"


@finds("places-differ")
def _places(evidence, matches):
    for entry in evidence.ledger:
        if (match := matches.get(entry.match.id)) and match.result:
            given, due = (list(entry.places), list(entry.winners)), _places_and_winners(match)
            if given != due:
                yield "places-differ", f"{entry.match.id}: the ledger has places and winners {given}, not {due}"


def _places_and_winners(match):
    """In a competitive title leavers come last, a later one above an earlier one, and don't win."""
    result = match.result
    left = {seat: ending.left_version for seat, ending in enumerate(result.endings) if ending.occupancy in _LEAVERS}
    if match.title.traits.cooperative or not left:
        return list(result.places), list(result.winners)
    ranks = [(seat in left, -left[seat] if seat in left else place) for seat, place in enumerate(result.places)]
    places = [sorted(ranks).index(rank) + 1 for rank in ranks]
    return places, [seat for seat, place in enumerate(places) if place == 1 and seat not in left and result.winners]


@finds("ratings-refused", "standings-refused")
def _answers(evidence, matches):
    for source in SOURCES:
        if source not in evidence.ratings:
            yield "ratings-refused", f"{source} gave no ratings"
        if source not in evidence.standings:
            yield "standings-refused", f"{source} gave no standings"


@finds("ratings-differ")
def _ratings(evidence, matches):
    """Rate again from the ledger's order and places, with the parameters that the manual states."""
    model = PlackettLuce(mu=25, sigma=25 / 3, beta=25 / 6, tau=25 / 300, kappa=0.0001)
    skills, counts = defaultdict(model.rating), Counter()
    for entry in evidence.ledger:
        if entry.match.rated and entry.result.end_reason != END_REASON_ABORTED:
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


@finds("tournament-unfinished", "standings-differ")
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
