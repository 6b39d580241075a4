"""`ExportPlayerData`."""

import json

from tablestream.api.v1.personal_data_pb2 import ExportPlayerDataResponse
from tablestream.infra.eventlog.idempotency import digest
from tablestream.infra.eventlog.paging import token_for
from tests.integration.backup.stores import command
from tests.integration.matchmaking.club import FINISHED
from tests.integration.personal_data.traces import WORDS, among, leave_traces, start_match
from tests.support.stack import eventually, refusal


async def test_an_export_has_all_of_a_players_words_and_no_secret(club):
    await club.open("scoring")
    left = await leave_traces(club)
    ada = left.ada
    invite_code = (await ada.table(invite_only=True)).invite_code
    party_code = (await ada.ticket(seat_counts=[3], party_size=2)).party_code
    await left.bob.table(display_name="Elsewhere")
    data = await ada.ExportPlayerData()
    assert not data.next_page_token
    assert among(data.SerializeToString(), WORDS) == WORDS
    secrets = [invite_code, party_code, left.code, left.words[-1], ada.credential, digest(ada.credential)]
    assert not among(data.SerializeToString(), [*secrets, "Hello", "Elsewhere", "Kept"])
    assert [each.display_name for each in data.changes if each.display_name] == ["Quixotic", "Zanzibar"]
    assert [each.match_id for each in data.results] == [left.table.match_id]
    assert (len(data.tables), len(data.tickets), len(data.device_expire_times)) == (2, 1, 1)
    assert data.statistics[0].rating.match_count == 1
    assert {each.tournament_id for each in data.tournaments.entries} == {left.past, left.coming}

    printed = await command(club.stack, "export-player", ada.id)
    assert json.loads(printed.stdout)["player"]["displayName"] == "Zanzibar", printed.stderr
    assert (await command(club.stack, "delete-player", ada.id)).stdout == f"Deleted the player {ada.id}.\n"
    assert not among((await club.operator.ExportPlayerData(player_id=ada.id)).SerializeToString(), WORDS)


async def test_small_pages_add_up_to_the_whole(club):
    await club.open("scoring")
    ada, bob = await club.players(2)
    for number in range(3):
        await ada.RenamePlayer(display_name=f"Ada {number}")
        await ada.CancelTicket(ticket_id=(await ada.ticket()).id)
        table = await start_match(ada, bob)
        await club.play_out(table.match_id, [ada, bob])
        await ada.until(table, FINISHED)

    async def scored():
        return (await ada.ListResults(player_id=ada.id)).total_size == 3

    await eventually(scored)
    pages = [await ada.ExportPlayerData(page_size=2)]
    while pages[-1].next_page_token:
        pages.append(await ada.ExportPlayerData(page_size=2, page_token=pages[-1].next_page_token))
    merged = ExportPlayerDataResponse.FromString(b"".join(page.SerializeToString() for page in pages))
    merged.next_page_token = ""
    assert merged == await ada.ExportPlayerData()
    assert [len(each) for each in (merged.changes, merged.tables, merged.tickets, merged.results)] == [5, 3, 3, 3]
    assert max(len(each) for page in pages for each in (page.changes, page.tables, page.tickets, page.results)) == 2
    made_up = [token_for(cursor, f"export {bob.id}") for cursor in ("9 ", "0 x", "-1 ", "4 x")]
    for token in (pages[0].next_page_token, *made_up):
        assert (await refusal(bob.ExportPlayerData(page_token=token))).reason == "INVALID_FIELD"


async def test_an_app_exports_its_banned_user_and_a_players_exports_are_limited(club):
    await club.open("scoring", export_page_burst=2, export_pages_per_second=0.001)
    app, ada = await club.account("APP"), await club.player()
    user = await club.user(app, "u1")
    await app.SetBan(account_id=user.id, banned=True)
    assert (await app.ExportPlayerData(player_id=user.id)).changes[-1].banned
    for _ in range(2):
        await ada.ExportPlayerData()
    assert (await refusal(ada.ExportPlayerData())).reason == "RATE_LIMITED"
