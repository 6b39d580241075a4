"""Checks the ledger against the logs, and the ratings and standings against what the checker works out itself."""

from collections import Counter, defaultdict
from itertools import combinations, permutations
from math import isclose
from statistics import fmean

from openskill.models import PlackettLuce

from tablestream.api.v1.match_pb2 import END_REASON_ABORTED, OCCUPANCY_RESIGNED, OCCUPANCY_TIMED_OUT
from tablestream.api.v1.tournament_pb2 import TOURNAMENT_STATUS_FINISHED
from tests.chaos.evidence import SOURCES
from tests.chaos.registry import finds

_LEAVERS = (OCCUPANCY_RESIGNED, OCCUPANCY_TIMED_OUT)
_MODEL = PlackettLuce(mu=25, sigma=25 / 3, beta=25 / 6, tau=25 / 300, kappa=0.0001)


@finds("result-repeated", "result-lost", "result-differs", "result-stream-differs")
def _results(evidence, matches):
    counts = Counter(entry.match.id for entry in evidence.results)
    for match_id, match in matches.items():
        if match.result is not None and counts[match_id] != 1:
            yield (
                "result-repeated" if counts[match_id] else "result-lost",
                f"{match_id}: scored {counts[match_id]} times",
            )
    for position, entry in enumerate(evidence.ledger, 1):
        match = matches.get(entry.match.id)
        if entry.position != position or (
            entry.revision == 1 and (match is None or (entry.match, entry.result) != (match.info, match.result))
        ):
            yield "result-differs", f"the ledger's entry {position} isn't how {entry.match.id} ended"
    streamed = [(r.position, r.match_id, r.scores, r.places, r.winners) for _, r in evidence.records.results]
    if streamed != [
        (e.position, e.match.id, e.result.scores, e.places, e.winners) for e in evidence.ledger if e.revision
    ]:
        yield "result-stream-differs", f"WatchResults sent {len(streamed)} results, which aren't the ledger's"


@finds("places-differ", "decisions-miscounted")
def _places(evidence, matches):
    for entry in evidence.results:
        if (match := matches.get(entry.match.id)) and (result := match.result):
            counted = {seat: (e.decisions.own, e.decisions.missed) for seat, e in enumerate(result.endings)}
            if counted != (made := _decisions(match)):
                yield "decisions-miscounted", f"{entry.match.id}: the result has {counted}, and the log {made}"
            due = _places_and_winners(match, made)
            for given in ((entry.places, entry.winners), (result.counted_places, result.counted_winners)):
                if given != due:
                    yield "places-differ", f"{entry.match.id}: the places and winners are {given}, not {due}"


def _decisions(match):
    """Return, by seat, how many questions but windows its player answered, and how many were answered for them."""
    made, asked, wire = Counter(), {}, match.title.wire
    for record, game, _ in match.replay():
        entry, seat = record.entry, record.entry.actor.seat
        chosen = entry.HasField("action") and not entry.actor.automatic
        answers = chosen and wire.actions.decode(entry.action) in asked.get(seat, ())
        made[seat, bool(entry.actor.player_id)] += answers and bool(match.info.seats[seat].player_id)
        asked = {each.seat: each.options for each in game.required() if not each.window}
    return {seat: (made[seat, True], made[seat, False]) for seat in range(len(match.info.seats))}


def _places_and_winners(match, made):
    """In a competitive title leavers come last, by their own decisions and then by who left later, and don't win.

    No table of the campaign reaches a time limit, or has a walkover beside an AI seat.
    """
    result = match.result
    left = {
        seat: (-made[seat][0], -(ending.left_version or len(match.records)))
        for seat, ending in enumerate(result.endings)
        if ending.occupancy in _LEAVERS or made[seat][1] > sum(made[seat]) / 4
    }
    if match.title.traits.cooperative or not left:
        abandoned = len(left) == sum(bool(seat.player_id) for seat in match.info.seats) > 0
        return list(result.places), [] if abandoned else list(result.winners)
    ranks = [(seat in left, left.get(seat, (place,))) for seat, place in enumerate(result.places)]
    places = [sorted(ranks).index(rank) + 1 for rank in ranks]
    return places, [seat for seat, place in enumerate(places) if place == 1 and seat not in left]


@finds("ratings-refused", "standings-refused")
def _answers(evidence, matches):
    for source in SOURCES:
        if source not in evidence.ratings:
            yield "ratings-refused", f"{source} gave no ratings"
        if source not in evidence.standings:
            yield "standings-refused", f"{source} gave no standings"


@finds("ratings-differ")
def _ratings(evidence, matches):
    """Rate again in the ledger's order, by the rules that the manual states, without the matches that were annulled."""
    skills, counts, leads = defaultdict(_MODEL.rating), Counter(), {}
    annulled = {entry.match.id for entry in evidence.ledger if entry.result.end_reason == END_REASON_ABORTED}
    for entry in evidence.results:
        if entry.match.rated and entry.match.id not in annulled:
            changed = _rate(entry, skills, leads)
            skills.update(changed)
            counts.update(changed.keys())
    for source, ratings in evidence.ratings.items():
        for player in sorted(ratings.keys() | counts.keys()):
            given, due = ratings.get(player), skills[player]
            if given is None or not _close(
                (given.mu, given.sigma, given.match_count), (due.mu, due.sigma, counts[player])
            ):
                yield "ratings-differ", f"{source}: {player[1]} should have mu {due.mu:.3f} after {counts[player]}"


def _rate(entry, skills, leads):
    """Return the skills that a match changes. `leads` has each pair's lead and its time, and is brought up to date."""
    players, now = [(entry.match.title, seat.player_id) for seat in entry.match.seats], entry.result.end_time.seconds
    places, endings = (dict(zip(players, each, strict=True)) for each in (entry.places, entry.result.endings))
    played = [who for who in players if not endings[who].leaver or endings[who].decisions.own >= 5]
    stayed = [who for who in played if not endings[who].leaver and len(played) > 1]
    weights = defaultdict(list)
    for pair in combinations(sorted(played), 2) if stayed else ():
        lead, then = leads.get(pair, (0, now))
        lead *= 0.5 ** (max(0, now - then) / (30 * 86_400))
        leads[pair] = lead + (places[pair[0]] < places[pair[1]]) - (places[pair[0]] > places[pair[1]]), now
        for who in pair:
            weights[who].append(0.8 ** min(abs(lead), abs(leads[pair][0])))
    changed = {}
    for who in players if played else ():
        field, before = played if who in played else players, skills[who]
        orders = [o for o in permutations(field) if [*map(places.get, o)] == sorted(map(places.get, field))]
        if len(field) > 1:
            after = [_MODEL.rate([[skills[each]] for each in order])[order.index(who)][0] for order in orders]
            mu, sigma = fmean(a.mu for a in after) - before.mu, fmean(a.sigma for a in after) - before.sigma
            mu, sigma = (mu * fmean(weights[who]), sigma * fmean(weights[who])) if who in stayed else (min(0, mu), 0)
            changed[who] = _MODEL.rating(before.mu + mu, before.sigma + sigma)
    return changed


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
