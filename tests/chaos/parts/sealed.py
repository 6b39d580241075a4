"""Sealed matches: two teams play one deal of a duplicate tournament, one after the other."""

import asyncio

from tablestream.api.v1 import tournaments_pb2
from tablestream.client import ApiError
from tests.chaos.registry import Part, finds, shows

_TITLE = "lotr"
_REFUSALS = {"export": "MATCH_SEALED", "spectator": "SPECTATING_FORBIDDEN"}


async def _game(play, rng):
    players = rng.sample(play.players, 4)
    stage = {"kind": "STAGE_KIND_DUPLICATE", "rounds": 1, "table_size": 2}
    tournament_id = await play.create_tournament(_TITLE, stage)
    await play.start_tournament(tournament_id, players)
    request = tournaments_pb2.GetRoundRequest(tournament_id=tournament_id, round=1)
    seated = await _once_there(lambda: play.operator.tournaments.GetRound(request), "ROUND_NOT_FOUND")
    first, second = [table.match_id for table in seated.tables]
    play.records.tables |= {f"{tournament_id} 1": first, f"{tournament_id} 2": second}

    team = await _team(play, first, players)
    others = [player for player in players if player not in team]
    await play.play_out(_TITLE, first, team, rng)
    tries = {"export": team[0].match(_TITLE, first).export, "spectator": others[0].match(_TITLE, first).get}
    for what, call in tries.items():
        play.records.notes["sealed"].append((first, what, await _refusal(call)))

    await _team(play, second, others)
    await play.play_out(_TITLE, second, others, rng)
    await play.until_finished(tournament_id)
    for match_id in (first, second):
        await play.after_match(_TITLE, match_id)


async def _team(play, match_id, players):
    """Wait until the match has started, and return its players."""
    found = await _once_there(play.operator.match(_TITLE, match_id).get, "MATCH_NOT_FOUND")
    return [player for player in players if player.player_id in (seat.player_id for seat in found.match.seats)]


async def _once_there(call, not_yet):
    while True:
        try:
            return await call()
        except ApiError as error:
            if error.reason != not_yet:
                raise
        await asyncio.sleep(0.2)


async def _refusal(call):
    try:
        await call()
    except ApiError as error:
        return error.reason
    return ""


def _unsealed(matches):
    """Return when each match that started sealed was unsealed, if it was."""
    return {
        match_id: next((entry.time.ToMilliseconds() for entry, _ in match.events("match_unsealed")), None)
        for match_id, match in matches.items()
        if match.info.sealed
    }


@finds("seal-broken", "seal-kept")
def _seals(evidence, matches):
    for match_id, what, reason in evidence.records.notes["sealed"]:
        if reason != _REFUSALS[what]:
            yield (
                "seal-broken",
                f"{match_id}: the {what} got {reason or 'an answer'} while another team had yet to play",
            )
    scored = {result.match_id: received for received, result in reversed(evidence.records.results)}
    for match_id, unsealed in _unsealed(matches).items():
        if unsealed is None:
            yield "seal-kept", f"{match_id} was never unsealed"
        elif scored.get(match_id, unsealed) < unsealed:
            yield "seal-broken", f"{match_id}: its result came {unsealed - scored[match_id]} ms before its unsealing"


@shows("seal-broken")
def a_sealed_match_that_a_spectator_could_read(evidence):
    evidence.records.notes["sealed"].append((evidence.records.notes["sealed"][0][0], "spectator", ""))


@shows("seal-broken")
def a_result_published_as_its_sealed_match_ended(evidence):
    match_id, results = evidence.records.notes["sealed"][0][0], evidence.records.results
    index, result = next((n, result) for n, (_, result) in enumerate(results) if result.match_id == match_id)
    results[index] = result.end_time.ToMilliseconds(), result


@shows("seal-kept")
def a_match_left_sealed(evidence):
    evidence.logs[evidence.records.notes["sealed"][0][0]].pop()


@shows("seed-differs")
def a_seed_shown_while_sealed(evidence):
    match_id = evidence.records.notes["sealed"][0][0]
    stream = next(stream for stream in evidence.records.streams if stream.match_id == match_id)
    with stream.changing(lambda update: update.HasField("result")) as update:
        update.seed = evidence.logs[match_id][0][1].seed


def _counts(evidence, matches):
    return {
        "matches sealed and unsealed": sum(map(bool, _unsealed(matches).values())),
        "reads refused": sum(bool(reason) for _, _, reason in evidence.records.notes["sealed"]),
    }


PART = Part("sealed", _counts, game=_game)
