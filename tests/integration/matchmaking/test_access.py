"""Who may call each method."""

import grpc

from tablestream.infra.auth.callers import Role
from tablestream.matchmaking.service import SERVICE
from tests.integration.matchmaking.club import Visitor
from tests.support.stack import refusal_in

PLAYING = {Role.PLAYER, Role.APP}
HOSTING = PLAYING | {Role.ORGANISER, Role.OPERATOR, Role.SERVICE}
ANYBODY = HOSTING | {Role.ANONYMOUS}
ALLOWED = {
    **dict.fromkeys(["RegisterPlayer", "RefreshToken", "RotateCredential", "RevokeCredential"], ANYBODY),
    **dict.fromkeys(["BatchGetPlayers", "ListTitles", "ListClockClasses"], ANYBODY),
    **dict.fromkeys(["GetTable", "ListTables", "WatchTable", "WatchLobby"], ANYBODY),
    **dict.fromkeys(["CreateTable", "AddBot", "ClearSeat", "StartTable", "CloseTable"], HOSTING),
    **dict.fromkeys(["JoinTable", "LeaveTable", "Rematch", "RenamePlayer", "WatchMyMatches"], PLAYING),
    **dict.fromkeys(["CreateTicket", "JoinParty", "GetTicket", "ListTickets", "WatchTicket", "CancelTicket"], PLAYING),
    "RevokeTokens": HOSTING - {Role.SERVICE},
    "ExchangeUser": {Role.APP},
    "IssueCredential": {Role.OPERATOR},
    "SetBan": {Role.APP, Role.OPERATOR},
    "CreateSignInCode": PLAYING,
    "RedeemSignInCode": ANYBODY,
    **dict.fromkeys(["DeletePlayer", "ExportPlayerData"], PLAYING | {Role.OPERATOR}),
}


async def reason_of(visitor, method, **fields):
    call = getattr(visitor, method.name)(**fields)
    try:
        await (call.read() if method.server_streaming else call)
    except grpc.aio.AioRpcError as error:
        return refusal_in(error).reason
    call.cancel()
    return None


async def test_each_method_admits_exactly_its_roles_and_an_empty_request_breaks_none(club):
    await club.open()
    admitted = {method.name: set() for method in SERVICE.methods}
    for role in Role:
        visitor = Visitor(club.anybody.channel, "" if role is Role.ANONYMOUS else club.stack.token(role))
        for method in SERVICE.methods:
            reason = await reason_of(visitor, method)
            assert reason not in ("INTERNAL", "")
            if reason not in ("ROLE_NOT_ALLOWED", "TOKEN_MISSING"):
                admitted[method.name].add(role)
    assert admitted == ALLOWED


async def test_no_method_lets_anybody_but_its_own_app_act_for_a_user(club):
    await club.open()
    app, rival, player = await club.account("APP"), await club.account("APP"), await club.player()
    user = await club.user(app, "u1")
    methods = [method for method in SERVICE.methods if "player_id" in method.input_type.fields_by_name]
    assert len(methods) > 15
    for method in methods:
        for caller, target in ((rival, user), (player, user), (app, player)):
            assert await reason_of(caller, method, player_id=target.id) == "NOT_YOUR_USER", method.name
        if method.name in ("DeletePlayer", "ExportPlayerData"):
            continue  # An operator may call these too.
        assert await reason_of(club.operator, method, player_id=user.id) in ("NOT_YOUR_USER", "ROLE_NOT_ALLOWED")
        assert await reason_of(app, method, player_id=user.id) != "NOT_YOUR_USER", method.name
