"""Credentials, tokens, and what happens when they end."""

import asyncio
import ssl
import time

import grpc
import pytest

from tablestream.api.v1 import players_pb2, tables_pb2
from tablestream.client import ApiError, AsyncClient
from tablestream.infra.auth.callers import Role
from tests.integration.client.relay import Relay
from tests.support.stack import eventually

MINE = tables_pb2.ListTablesRequest(mine=True)


async def collect(updates, into):
    async for update in updates:
        into.append(update.version)


async def test_a_credential_signs_in_as_the_same_player(site):
    await site.start()
    first = await site.player()
    seats = await site.seats(first)
    again = site.client(credential=first.credential)
    assert (await again.match("lanterns", seats[0].id, seat=1).get()).update.seat == 1
    assert again.player_id == first.player_id


async def test_a_wrong_credential_is_refused_with_its_reason(site):
    await site.start()
    with pytest.raises(ApiError) as raised:
        await site.client(credential="nonsense").matchmaking.ListTables(MINE)
    assert (raised.value.code, raised.value.reason) == (grpc.StatusCode.UNAUTHENTICATED, "CREDENTIAL_INVALID")


async def test_a_stream_outlives_its_token_with_no_gap_or_repeat(site):
    await site.start(token_seconds=1)
    client = await site.player()
    seats, seen = await site.seats(client), []
    watching = asyncio.create_task(collect(seats[0].updates(after=0), seen))
    await site.step(seats)
    await eventually(lambda: len(seen) == 2)
    first = site.client(token=await client.token())
    with pytest.raises(ApiError, match="expired"):
        await collect(first.match("lanterns", seats[0].id).updates(), [])
    last = await site.play_out(seats)
    await watching
    assert seen == list(range(1, last + 1))


async def test_a_stream_goes_on_after_its_tokens_are_revoked_but_not_its_credential(site):
    await site.start()
    client = await site.player()
    seats, seen = await site.seats(client), []
    watching = asyncio.create_task(collect(seats[0].updates(after=0), seen))
    await eventually(lambda: seen)
    old = await client.token()
    await client.matchmaking.RevokeTokens(players_pb2.RevokeTokensRequest())

    async def renewed():
        return await client.token() != old

    await eventually(renewed)
    await site.step(seats)
    await eventually(lambda: seen == [1, 2])

    await client.matchmaking.RevokeCredential(players_pb2.RevokeCredentialRequest(credential=client.credential))
    with pytest.raises(ApiError) as raised:
        await watching
    assert (raised.value.reason, seen) == ("CREDENTIAL_INVALID", [1, 2])


async def test_a_match_goes_on_while_matchmaking_is_away_and_the_token_is_due(site, monkeypatch):
    engine_port = site.stack.place("lanterns")
    await site.stack.replica("lanterns", port=engine_port)
    matchmaking = await site.stack.start("matchmaking", token_seconds=1000)
    seats = await site.seats(await site.player())
    await matchmaking.stop()
    now = time.time
    monkeypatch.setattr("tablestream.client.identity.time", type("Later", (), {"time": lambda: now() + 900}))
    assert await site.step(seats) == 2


async def test_a_rotated_credential_replaces_the_old_one(site):
    await site.start()
    client = await site.player()
    old = client.credential
    new = await client.rotate_credential()
    await client.matchmaking.ListTables(MINE)
    assert await site.client(credential=new).token()
    with pytest.raises(ApiError, match="replaced"):
        await site.client(credential=old).token()


async def test_an_app_plays_as_each_of_its_users(site):
    await site.start()
    operator = site.client(token=site.stack.token(Role.OPERATOR))
    issued = await operator.matchmaking.IssueCredential(
        players_pb2.IssueCredentialRequest(role=players_pb2.ACCOUNT_ROLE_APP, display_name="Club")
    )
    app = site.client(credential=issued.credential)
    users = [app.as_user(user, user.title()) for user in ("ada", "bo")]
    for user in users:
        await user.token()
    request = tables_pb2.CreateTableRequest(title="lanterns", seat_count=2, player_ids=[u.player_id for u in users])
    match_id = (await app.matchmaking.CreateTable(request)).table.match_id
    assert [(await user.match("lanterns", match_id).get()).update.seat for user in users] == [0, 1]
    assert (await app.match("lanterns", match_id, player_id=users[1].player_id).get()).update.seat == 1


async def test_tls_works_with_a_trusted_certificate_and_not_without(site, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=localhost"
    try:
        made = await asyncio.create_subprocess_exec(
            *command.split(), "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate
        )
    except FileNotFoundError:
        pytest.skip("needs openssl, to make a certificate")
    assert await made.wait() == 0
    backend = await site.start()
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, key)
    context.set_alpn_protocols(["h2"])
    relay = await Relay.to(backend.port, site.stack, context)

    trust = grpc.ssl_channel_credentials(certificate.read_bytes())
    async with AsyncClient(relay.address, tls=trust) as client:
        assert (await client.register("Ada")).display_name == "Ada"
    async with AsyncClient(f"tls://{relay.address}", timeout=1) as client:
        with pytest.raises(ApiError) as raised:
            await client.register("Ada")
    assert raised.value.reason == "UNREACHABLE"


async def test_a_client_signs_in_again_when_its_tokens_key_has_been_dropped(site):
    server = await site.start()
    seats = await site.seats(await site.player())
    await server.stop()

    await site.start(signing_key="another key, of more than 32 characters")

    assert await site.step(seats) == 2
