import pytest

from tablestream.api.v1 import rosters_pb2 as api
from tablestream.client import ApiError
from tablestream.infra.auth.callers import Role
from tablestream.tournaments.transport import rosters
from tests.unit.tournaments.workbooks import xlsx

FORM = [["E-mail", "First name", "Surname", "Your club"], ["e@example.org", "Eva", "Rossi", "Bari"], [None, "Ivo"]]


async def test_a_roster_is_previewed_with_the_columns_found_or_chosen(stack, venue):
    await stack.start("matchmaking")
    organiser = venue.public.with_token(stack.token(Role.ORGANISER, "org"))

    async def preview(file, client=organiser, **fields):
        return await client.tournaments.PreviewRoster(api.PreviewRosterRequest(file=file, **fields))

    found = await preview(book := xlsx({"Form": FORM}))
    assert (found.columns, found.headings, found.sheets) == (api.RosterColumns(name=[2, 3], club=4), FORM[0], ["Form"])
    assert [(each.name, each.club) for each in found.entrants] == [("Eva Rossi", "Bari"), ("Ivo", "")]
    assert [(row.line, row.cells) for row in found.rows] == [(2, FORM[1]), (3, ["", "Ivo", "", ""])]

    chosen = await preview(book, columns={"name": [2], "team": 4})
    assert [(each.name, each.club, each.team) for each in chosen.entrants] == [("Eva", "", "Bari"), ("Ivo", "", "")]

    unclear = await preview(b"Eva,1500\nIvo,1400\n")
    assert ("Choose the column" in unclear.problem, unclear.headings, len(unclear.rows)) == (True, ["", ""], 2)

    wide = await preview(("Name" + ",x" * 400 + "".join(f"\nP{n}" for n in range(600))).encode())
    assert ("more than 200,000 cells" in wide.problem, len(wide.entrants), len(wide.rows)) == (True, 0, 20)

    with pytest.raises(ApiError, match="token"):
        await preview(b"Eva", venue.public)

    player = venue.public.with_token("")
    account = await player.register("Helper")
    with pytest.raises(ApiError, match="only as a co-organiser"):
        await preview(b"Eva", player)
    await venue.create({"kind": "STAGE_KIND_HEATS"})
    await venue.act(add_organiser={"account_id": account.id})
    assert (await preview(b"Eva", player)).entrants[0].name == "Eva"


async def test_previews_are_limited_in_rate(stack, venue, monkeypatch):
    monkeypatch.setattr(rosters, "PREVIEW_BURST", 1)
    monkeypatch.setattr(rosters, "PREVIEWS_PER_SECOND", 0.001)
    await stack.start("matchmaking")
    preview = venue.public.with_token(stack.token(Role.ORGANISER, "org")).tournaments.PreviewRoster
    await preview(api.PreviewRosterRequest(file=b"Eva"))
    with pytest.raises(ApiError, match="Too many previews"):
        await preview(api.PreviewRosterRequest(file=b"Eva"))
