"""Has a player leave their name and words everywhere, and looks for them in all that is stored."""

import lzma
from types import SimpleNamespace

from tablestream.api.envelope.v1.envelope_pb2 import ActRequest
from tablestream.api.v1.engine_pb2 import ActResponse
from tablestream.backup.file import reading
from tablestream.engine.storage.objects import unwrap
from tests.integration.backup.stores import contents
from tests.integration.matchmaking.club import TITLE
from tests.support.stack import eventually

WORDS = ["Quixotic", "Zanzibar", "Tablename", "Chatword", "Rostername", "Rosterclub", "Ownclub", "Verdict"]


async def say(club, match_id, speaker, text, **fields):
    request = ActRequest(match_id=match_id, control={"chat": {"text": text}}, **fields)
    await club.engine("Act", request, ActResponse, speaker.token)


async def start_match(host, guest, **fields):
    return await guest.join(await host.table(options={"rounds": "1"}, **fields))


async def tournament(organiser, title=TITLE, kind="SWISS"):
    form = {"stages": [{"kind": f"STAGE_KIND_{kind}", "rounds": 2, "table_size": 2}]}
    made = await organiser.CreateTournament(tournament={"name": "Cup", "title": title, "format": form})
    return made.tournament.id


async def leave_traces(club):
    """Ada renames herself, names a table, chats, finishes a match with Bob and enters two tournaments."""
    ada, bob, organiser = await club.player("Quixotic"), await club.player("Bob"), await club.account("ORGANISER")
    await ada.RenamePlayer(display_name="Zanzibar")
    device = await club.anybody.RedeemSignInCode(code=(await ada.CreateSignInCode()).code)
    code = (await ada.CreateSignInCode()).code
    table = await start_match(ada, bob, display_name="Tablename", request_id="named")
    await say(club, table.match_id, ada, "Chatword")
    await say(club, table.match_id, bob, "Hello")
    await club.play_out(table.match_id, [ada, bob])
    past, coming = await tournament(organiser), await tournament(organiser)
    roster = {"entrants": [{"name": "Rostername", "club": "Rosterclub"}, {"name": "Cy", "club": "Kept"}]}
    claim = (await organiser.AddEntrants(tournament_id=past, request_id="roster", **roster)).entrants[0].claim_code
    await ada.EnterTournament(tournament_id=past, claim_code=claim, request_id="claim")
    await organiser.DirectTournament(tournament_id=past, act={"disqualify": {"entrant_id": 1}, "reason": "Verdict"})
    await organiser.DirectTournament(tournament_id=past, act={"cancel": {}, "reason": "Rain"})
    await ada.EnterTournament(tournament_id=coming, club="Ownclub", request_id="enter")

    async def scored():
        return (await bob.ListResults(player_id=bob.id)).results

    await eventually(scored)
    words = [*WORDS, claim.replace("-", "")]
    return SimpleNamespace(
        ada=ada,
        bob=bob,
        organiser=organiser,
        device=device,
        code=code,
        table=table,
        past=past,
        coming=coming,
        roster=roster,
        words=words,
    )


def flat(value):
    if isinstance(value, dict):
        return flat(list(value.items()))
    if isinstance(value, list | tuple | set):
        return b" ".join(map(flat, value))
    return value if isinstance(value, bytes) else str(value).encode()


def among(stored, words):
    """Return those of the words, or bytes, that are anywhere in nested values, in any case."""
    everything = flat(stored).lower()
    return [word for word in words if flat(word).lower() in everything]


async def in_redis(stack, words):
    return among(await contents(stack), words)


def in_backup(file, words):
    with reading(file) as backup:
        objects = [lzma.decompress(unwrap(piece.items[0])) for frame in backup.frames(objects=True) for piece in frame]
        return among(
            [[(each.key, each.items, each.entries) for frame in backup.frames() for each in frame], objects], words
        )


def in_archive(folder, words):
    files = [path for path in folder.rglob("*") if path.is_file()]
    unpacked = [lzma.decompress(unwrap(path.read_bytes())) for path in files if "matches" in path.parts]
    return among([[path.name for path in files], unpacked], words)
