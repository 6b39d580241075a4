"""Matches that players end early, and what an operator does about a cheat."""

import asyncio
import uuid
from contextlib import aclosing, suppress

from tablestream.api.v1 import players_pb2, scoring_pb2
from tablestream.api.v1.control_pb2 import Control
from tablestream.api.v1.match_pb2 import END_REASON_WALKOVER
from tablestream.client import ApiError
from tablestream.rules.registry import load_title
from tests.chaos.evidence import Command
from tests.chaos.play import SHORT
from tests.chaos.registry import Part, finds, shows

_TITLE = SHORT["title"]
_TABLE = {**SHORT, "seat_count": 2, "rated": True}
_RESIGNS_AT = 30


async def _send(play, player, match_id, **kind):
    """Send a control, and write it down as a command with no action. Return the reason if it was refused."""
    match = player.match(_TITLE, match_id)
    no_action = load_title(_TITLE).wire.message("Entry")().action
    command = Command(match_id, player.player_id, (await match.get()).update.seat, uuid.uuid4().hex, no_action)
    play.records.commands.append(command)
    try:
        play.acknowledge(command, await match.control(Control(**kind), request_id=command.request_id))
    except ApiError as error:
        play.refuse(command, error)
    return command.refusal


async def _until(player, match_id, wanted):
    async with aclosing(player.match(_TITLE, match_id).updates()) as updates:
        async for update in updates:
            if wanted(update) or update.HasField("result"):
                return update
    raise AssertionError(f"The updates of {match_id} ended without a result.")


async def _call_off(play, rng):
    seated = rng.sample(play.players, 2)
    await _send(play, seated[1], await play.open_table(_TABLE, seated), call_off={})


async def _take_over(play, rng):
    player, absent = rng.sample(play.players, 2)
    match_id = await play.open_table(_TABLE, [player, absent])

    async def end_it():
        silent = 1 - (await player.match(_TITLE, match_id).get()).update.seat
        await _until(player, match_id, lambda update: any(each.seat == silent for each in update.awaited))
        while await _send(play, player, match_id, take_over={"seat": silent}):  # noqa: ASYNC110
            await asyncio.sleep(0.5)
        await _send(play, player, match_id, claim_walkover={})

    await asyncio.gather(play.play_out(_TITLE, match_id, [player], rng), end_it())


async def _cheat(play, rng, annulled):
    player, cheat = rng.choice(play.players), rng.choice(play.players).with_token("")
    await cheat.register("Cheat")
    match_id = await play.open_table(_TABLE, [player, cheat])

    async def end_it():
        await _until(cheat, match_id, lambda update: update.version >= _RESIGNS_AT)
        await _send(play, cheat, match_id, resign={})
        await _send(play, player, match_id, claim_walkover={})

    await asyncio.gather(play.play_out(_TITLE, match_id, [player, cheat], rng), end_it())
    while all(result.match_id != match_id for _, result in play.records.results):  # noqa: ASYNC110
        await asyncio.sleep(0.2)
    await play.operator.matchmaking.SetBan(players_pb2.SetBanRequest(account_id=cheat.player_id, banned=True))
    play.records.notes["banned"].append(cheat.player_id)
    if annulled:
        scoring = play.operator.scoring
        await scoring.AnnulResults(scoring_pb2.AnnulResultsRequest(player_id=cheat.player_id, reason="Cheat"))
        play.records.notes["annulled"].append(match_id)
        await scoring.RecomputeRatings(scoring_pb2.RecomputeRatingsRequest(title=_TITLE, reason="Cheat"))


async def _game(play, rng):
    await asyncio.gather(_call_off(play, rng), _take_over(play, rng), _cheat(play, rng, True), _cheat(play, rng, False))


async def _gather(rig, evidence):
    """A ban reaches the leaderboard a moment after it is acknowledged."""
    notes, client = evidence.records.notes, rig.client()
    for _ in range(50):
        with suppress(ApiError):
            board = await client.scoring.GetLeaderboard(scoring_pb2.GetLeaderboardRequest(title=_TITLE, page_size=200))
            notes["leaderboard"] = [each.player_id for each in board.players]
            if not set(notes["leaderboard"]) & set(notes["banned"]):
                return
        await asyncio.sleep(0.2)


@finds("ban-ignored", "annulment-differs")
def _cheats(evidence, matches):
    notes = evidence.records.notes
    for player_id in set(notes["leaderboard"]) & set(notes["banned"]):
        yield "ban-ignored", f"{player_id} is banned, and on the leaderboard"
    if {entry.match.id for entry in evidence.ledger if entry.revision > 1} != set(notes["annulled"]):
        yield "annulment-differs", "the ledger's corrections aren't of just the matches that were annulled"


@shows("ban-ignored")
def a_banned_player_on_the_leaderboard(evidence):
    evidence.records.notes["leaderboard"].append(evidence.records.notes["banned"][0])


@shows("annulment-differs")
def an_annulment_that_was_lost(evidence):
    evidence.ledger[:] = [entry for entry in evidence.ledger if entry.revision < 2]


def _counts(evidence, matches):
    results, notes = [match.result for match in matches.values() if match.result], evidence.records.notes
    controls = [record.entry.control for match in matches.values() for record in match.records]
    return {
        "matches called off": sum(ending.called_off for result in results for ending in result.endings),
        "silent seats taken over": sum(control.HasField("take_over") for control in controls),
        "walkovers": sum(result.end_reason == END_REASON_WALKOVER for result in results),
        "bans": len(notes["banned"]),
        "players on the leaderboard": len(notes["leaderboard"]),
        "annulments": len(notes["annulled"]),
        "recomputations": sum(entry.HasField("recomputation") for entry in evidence.ledger),
    }


PART = Part("leavers", _counts, settings={"silence_seconds": 1}, game=_game, gather=_gather)
