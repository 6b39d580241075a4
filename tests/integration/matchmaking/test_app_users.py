"""An app bans its own users, and locks their names."""

from tests.integration.matchmaking.test_identity import stops_working, works
from tests.support.stack import refusal


async def test_an_app_bans_only_its_own_users_and_its_feed_says_so(club):
    await club.open()
    app, rival, player = await club.account("APP"), await club.account("APP"), await club.player()
    user = await club.user(app, "u1")
    for caller, target in ((rival, user.id), (app, player.id), (app, app.id), (app, rival.id), (app, "p_nobody")):
        assert (await refusal(caller.SetBan(account_id=target, banned=True))).reason == "NOT_YOUR_USER"
    for _ in range(2):
        assert (await app.SetBan(account_id=user.id, banned=True)).account.banned_by_app
    await stops_working(user)
    assert (await refusal(club.user(app, "u1"))).reason == "BANNED"
    assert not (await app.SetBan(account_id=user.id)).account.banned
    assert await works(user)
    await app.told("player.unbanned")
    told = [(event.type, event.player_id) for event in await app.events()]
    assert told == [("player.banned", user.id), ("player.unbanned", user.id)]
    assert not await rival.events()


async def test_an_app_cant_lift_an_operators_ban_whichever_banned_first(club):
    await club.open()
    app = await club.account("APP")
    user = await club.user(app, "u1")
    for order in ((app, club.operator), (club.operator, app)):
        for caller in order:
            await caller.SetBan(account_id=user.id, banned=True)
        assert (await refusal(app.SetBan(account_id=user.id))).reason == "BANNED_BY_OPERATOR"
        assert not (await club.operator.SetBan(account_id=user.id)).account.banned


async def test_only_its_app_renames_a_user_whose_name_is_locked(club):
    await club.open()
    app = await club.account("APP")
    assert (await app.ExchangeUser(user_id="u1", display_name="Una", name_locked=True)).player.name_locked
    user = await club.user(app, "u1")
    assert (await refusal(user.RenamePlayer(display_name="Admin"))).reason == "NAME_LOCKED"
    renamed = (await app.RenamePlayer(player_id=user.id, display_name="Uma")).player
    assert (renamed.display_name, renamed.name_locked) == ("Uma", True)
    unlocked = (await app.ExchangeUser(user_id="u1", name_locked=False)).player
    assert (unlocked.display_name, unlocked.name_locked) == ("Uma", False)
    assert await works(user)
