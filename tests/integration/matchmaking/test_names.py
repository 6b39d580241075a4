import pytest

from tablestream.api.store.v1.matchmaking_pb2 import AccountOrigin
from tablestream.api.v1 import players_pb2, tables_pb2
from tablestream.client import ApiError, AsyncClient
from tablestream.infra.auth.callers import Role
from tablestream.matchmaking.accounts.accounts import Accounts


@pytest.fixture
async def accounts(stack):
    return Accounts((await stack.start("matchmaking")).running.platform, on_ban=None)


@pytest.fixture
async def public(stack, accounts):
    async with AsyncClient(stack.address) as client:
        yield client


async def test_an_invisible_name_is_refused(public):
    with pytest.raises(ApiError, match="invisible"):
        await public.register("\u3164")


async def test_a_tables_seats_have_their_players_keys(public):
    clients = [public.with_token("") for _ in range(3)]
    players = [await each.register(name) for each, name in zip(clients, ["Ana", "\u0410na\u200b", "Ben"], strict=True)]
    request = tables_pb2.CreateTableRequest(title="elgrande", seat_count=4)
    table = (await clients[0].matchmaking.CreateTable(request)).table
    for client in clients[1:]:
        table = (await client.matchmaking.JoinTable(tables_pb2.JoinTableRequest(table_id=table.id))).table
    ana, double, ben = (player.look_alike_key for player in players)
    assert ana == double != ben
    assert [seat.look_alike_key for seat in table.seats] == [ana, ana, ben, ""]
    assert [seat.display_name for seat in table.seats] == ["Ana", "\u0410na\u200b", "Ben", ""]


async def test_an_apps_user_with_a_stored_invisible_name_signs_in_and_is_shown_by_id(stack, accounts, public):
    await accounts.create("app", AccountOrigin(role=players_pb2.ACCOUNT_ROLE_APP), "App")
    player_id = await accounts.user_of("app", "u1")
    await accounts.create(player_id, AccountOrigin(role=players_pb2.ACCOUNT_ROLE_PLAYER, app_id="app"), "\u3164")
    exchange = public.with_token(stack.token(Role.APP, "app")).matchmaking.ExchangeUser
    response = await exchange(players_pb2.ExchangeUserRequest(user_id="u1", display_name="\u3164"))
    assert response.player.display_name == f"Player {player_id[-6:]}"
    assert (await accounts.get(player_id)).display_name == "\u3164"
    with pytest.raises(ApiError, match="invisible"):
        await exchange(players_pb2.ExchangeUserRequest(user_id="u1", display_name="\u2800"))
