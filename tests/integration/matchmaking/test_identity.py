"""Accounts, credentials and tokens."""

import asyncio
from dataclasses import replace

import grpc

from tablestream.infra.auth.revocations import Revocations
from tests.integration.matchmaking.club import TITLE
from tests.support.stack import eventually, refusal


async def works(visitor):
    try:
        await visitor.RenamePlayer(display_name="Ada")
    except grpc.aio.AioRpcError:
        return False
    return True


async def stops_working(visitor):
    async def refused():
        return not await works(visitor)

    return await eventually(refused)


async def test_a_credential_gets_fresh_tokens_and_is_stored_only_as_a_hash(club):
    await club.open()
    ada = await club.player()
    fresh = await club.anybody.RefreshToken(credential=ada.credential)
    assert fresh.account.id == ada.id
    assert await works(replace(ada, token=fresh.token))
    stored = repr(await club.dump())
    assert ada.id in stored
    assert ada.credential.rpartition(".")[2] not in stored


async def test_registering_twice_makes_two_players_with_two_credentials(club):
    await club.open()
    first, second = await club.player("Ada"), await club.player("Ada")
    assert first.id != second.id
    assert first.credential != second.credential


async def test_a_wrong_credential_is_refused_alike_whatever_is_wrong_with_it(club):
    await club.open()
    ada, bob = await club.players(2)
    swapped = bob.credential.replace(bob.id, ada.id)
    for wrong in ("", "ts1", swapped, ada.credential.replace(ada.id, "p_nobody"), ada.token):
        for method in (club.anybody.RefreshToken, club.anybody.RotateCredential, club.anybody.RevokeCredential):
            assert (await refusal(method(credential=wrong))).reason == "CREDENTIAL_INVALID"
    assert await works(ada)


async def test_an_expired_token_is_refused_but_doesnt_stop_a_refresh(club):
    await club.open(token_seconds=1)
    ada = await club.player()
    await stops_working(ada)
    assert (await refusal(ada.RenamePlayer(display_name="A"))).reason == "TOKEN_EXPIRED"
    assert (await ada.RefreshToken(credential=ada.credential)).token != ada.token


async def test_rotating_voids_the_old_credential_and_its_tokens_on_every_replica(club):
    await club.open()
    other = await club.stack.replica("matchmaking")
    ada = await club.player()
    rotated = await ada.RotateCredential(credential=ada.credential)
    assert (await refusal(ada.RefreshToken(credential=ada.credential))).reason == "CREDENTIAL_INVALID"
    assert (await refusal(ada.RenamePlayer(display_name="A"))).reason == "TOKEN_REVOKED"
    await stops_working(ada.via(other))
    assert await works(replace(ada, token=rotated.token).via(other))


async def test_a_rotation_whose_answer_was_lost_can_be_repeated_only_with_its_request_id(club):
    await club.open()
    ada = await club.player()
    lost = await ada.RotateCredential(credential=ada.credential, request_id="r")
    for guess in ("", "other"):
        await refusal(ada.RotateCredential(credential=ada.credential, request_id=guess))
    again = await ada.RotateCredential(credential=ada.credential, request_id="r")
    await refusal(ada.RefreshToken(credential=lost.credential))
    assert (await ada.RefreshToken(credential=again.credential)).account.id == ada.id


async def test_revoking_tokens_ends_streams_and_keeps_the_credential(club):
    await club.open()
    ada, bob = await club.players(2)
    stream = ada.WatchMyMatches()
    await stream.read()
    assert (await refusal(bob.RevokeTokens(account_id=ada.id))).reason == "NOT_YOUR_USER"
    await ada.RevokeTokens()
    assert (await refusal(stream.read())).reason == "TOKEN_REVOKED"
    assert await works(replace(ada, token=(await ada.RefreshToken(credential=ada.credential)).token))


async def test_a_revoked_credential_is_dead_until_an_operator_issues_another(club):
    await club.open()
    ada = await club.player()
    assert (await refusal(ada.RevokeCredential(account_id=ada.id))).reason == "ROLE_NOT_ALLOWED"
    await club.anybody.RevokeCredential(credential=ada.credential)
    await refusal(ada.RefreshToken(credential=ada.credential))
    assert not await works(ada)
    issued = await club.operator.IssueCredential(account_id=ada.id)
    assert await works(replace(ada, token=(await ada.RefreshToken(credential=issued.credential)).token))


async def test_a_ban_reaches_the_engine_and_can_be_lifted(club):
    await club.open()
    ada = await club.player()
    table = await ada.table(bot_count=1)
    await club.operator.SetBan(account_id=ada.id, banned=True)
    assert (await refusal(club.match(table.match_id, ada.token))).reason == "BANNED"
    for method in (ada.RefreshToken, ada.RotateCredential):
        assert (await refusal(method(credential=ada.credential))).reason == "BANNED"
    await club.operator.SetBan(account_id=ada.id, banned=False)
    assert (await club.match(table.match_id, ada.token)).update.HasField("seat")


async def test_a_ban_takes_the_player_away_from_their_open_tables(club):
    await club.open()
    ada, bob = await club.players(2)
    shared = await bob.join(await ada.table(3))
    await ada.table()
    await club.operator.SetBan(account_id=ada.id, banned=True)
    (left,) = (await bob.ListTables()).tables
    assert (left.id, left.host_id, left.seats[0].player_id) == (shared.id, bob.id, "")


async def test_a_ban_takes_effect_though_its_replica_died_before_announcing_it(club, monkeypatch):
    dying = await club.open()
    ada = await club.player()

    async def die(*_):
        raise asyncio.CancelledError

    with monkeypatch.context() as patch:
        patch.setattr(Revocations, "set_banned", die)
        call = club.operator.SetBan(account_id=ada.id, banned=True)

        async def stored():
            return any(key.endswith("account:index:due") for key in await club.keys())

        await eventually(stored)
        call.cancel()
        await dying.stop()
    survivor = await club.stack.replica("matchmaking")

    async def announced():
        return await club.keys("{access}:bans")

    await eventually(announced)
    assert (await refusal(ada.via(survivor).WatchMyMatches().read())).reason == "BANNED"


async def test_an_app_gets_the_same_player_for_its_user_and_another_app_doesnt(club):
    await club.open()
    app, rival = await club.account("APP"), await club.account("APP")
    first, again = await asyncio.gather(club.user(app, "ada@example.org"), club.user(app, "ada@example.org"))
    assert first.id == again.id != (await club.user(rival, "ada@example.org")).id
    renamed = await app.ExchangeUser(user_id="ada@example.org", display_name="Ada")
    assert (renamed.player.id, renamed.player.display_name, renamed.player.app_id) == (first.id, "Ada", app.id)
    assert (await app.ExchangeUser(user_id="ada@example.org")).player.display_name == "Ada"
    assert (await refusal(app.ExchangeUser(user_id="nameless"))).metadata["field"] == "display_name"


async def test_an_apps_user_never_gets_a_credential_and_only_their_app_signs_them_out(club):
    await club.open()
    app, rival = await club.account("APP"), await club.account("APP")
    user = await club.user(app, "u1")
    assert (await refusal(club.operator.IssueCredential(account_id=user.id))).reason == "NOT_YOUR_USER"
    assert (await refusal(rival.RevokeTokens(account_id=user.id))).reason == "NOT_YOUR_USER"
    await app.RevokeTokens(account_id=user.id)
    assert not await works(user)
    assert await works(await club.user(app, "u1"))


async def test_an_app_cant_act_for_a_banned_user(club):
    await club.open()
    app = await club.account("APP")
    user = await club.user(app, "u1")
    await club.operator.SetBan(account_id=user.id, banned=True)
    assert (await refusal(app.ExchangeUser(user_id="u1"))).reason == "BANNED"
    assert (await refusal(app.CreateTable(title=TITLE, seat_count=2, player_ids=[user.id]))).reason == "BANNED"


async def test_with_registration_closed_players_come_only_from_operators_and_apps(club):
    await club.open(open_registration=False)
    assert (await refusal(club.player())).reason == "REGISTRATION_CLOSED"
    assert await works(await club.account("PLAYER"))
    assert await works(await club.user(await club.account("APP"), "u1"))


async def test_a_repeated_issue_makes_one_account_whose_latest_credential_works(club):
    await club.open()
    request = {"role": "ACCOUNT_ROLE_ORGANISER", "display_name": "Club", "request_id": "r"}
    first, second = [await club.operator.IssueCredential(**request) for _ in range(2)]
    assert first.account.id == second.account.id
    await refusal(club.anybody.RefreshToken(credential=first.credential))
    for change in ({"role": "ACCOUNT_ROLE_OPERATOR"}, {"display_name": "Other"}):
        assert (await refusal(club.operator.IssueCredential(**request | change))).reason == "REQUEST_ID_REUSED"
    assert (await club.anybody.RefreshToken(credential=second.credential)).account == second.account


async def test_names_in_any_script_work_and_control_characters_dont(club):
    await club.open(max_name_characters=12)
    names = ["李小龍", "Зоя", "عائشة", "می‌خواهم", "<b>Zoë</b>", "👩‍🚀"]
    players = [await club.player(name) for name in names]
    found = await club.anybody.BatchGetPlayers(ids=[player.id for player in players])
    assert [player.display_name for player in found.players] == names
    for bad in ("", "  ", "a\nb", "\x1b[31m", "a\0", "\u202eadA", "\u200b", "x" * 13):
        assert (await refusal(club.player(bad))).metadata["field"] == "display_name"
        assert (await refusal(players[0].RenamePlayer(display_name=bad))).metadata["field"] == "display_name"


async def test_a_batch_has_only_players_and_marks_programs(club):
    await club.open()
    robot, app = await club.player("Robot", bot_account=True), await club.account("APP")
    (found,) = (await club.anybody.BatchGetPlayers(ids=["", "nobody", app.id, robot.id, robot.id])).players
    assert (found.id, found.bot_account) == (robot.id, True)
    assert (await refusal(club.anybody.BatchGetPlayers(ids=["x"] * 1001))).metadata["field"] == "ids"


async def test_revoking_or_banning_an_app_voids_its_users_tokens_and_ends_their_streams(club):
    await club.open()
    revoked, banned, other = [await club.account("APP") for _ in range(3)]
    users = [await club.user(app, "u1") for app in (revoked, banned, other)]
    streams = [user.WatchMyMatches() for user in users[:2]]
    await asyncio.gather(*(stream.read() for stream in streams))
    await club.operator.RevokeCredential(account_id=revoked.id)
    await club.operator.SetBan(account_id=banned.id, banned=True)
    assert [(await refusal(stream.read())).reason for stream in streams] == ["TOKEN_REVOKED", "BANNED"]
    assert [await works(user) for user in users] == [False, False, True]
    credential = (await club.operator.IssueCredential(account_id=revoked.id)).credential
    again = replace(revoked, token=(await club.anybody.RefreshToken(credential=credential)).token)
    assert [await works(users[0]), await works(await club.user(again, "u1"))] == [False, True]
