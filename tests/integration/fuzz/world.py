"""Real accounts, tables, tickets, matches and tournaments for requests to name, made by requests to start from."""

import base64
import secrets

from google.protobuf.json_format import MessageToDict

from tablestream.infra.auth.callers import Role
from tablestream.reviews.exports import review_id
from tablestream.rules.registry import all_titles
from tests.support.stack import bearer

_NEVER_REVOKED = 10**6


async def furnish(subject):
    """Make a fresh set of everything, and return a caller of every role."""
    call = subject.call

    def headers(role, name):
        return subject.stack.headers(role, name, generation=_NEVER_REVOKED)

    async def account(role):
        made = await call(operator, "IssueCredential", role=f"ACCOUNT_ROLE_{role.name}", display_name=role.value)
        return made.account.id, headers(role, made.account.id)

    operator, service = headers(Role.OPERATOR, "operator"), headers(Role.SERVICE, "service")
    (app_id, app), (_, organiser) = await account(Role.APP), await account(Role.ORGANISER)
    people = dict([await account(Role.PLAYER) for _ in range(3)])
    host, guest, third = people.values()
    user = (await call(app, "ExchangeUser", user_id=secrets.token_hex(4), display_name="User")).player.id
    spare = await call((), "RegisterPlayer", display_name="Spare")
    await call((), "RefreshToken", credential=spare.credential)
    await call((), "RotateCredential", credential=spare.credential, request_id="r")
    await call(host, "RenamePlayer", display_name="Host")
    await call((), "ListTitles")
    await call((), "ListClockClasses")
    callers = [(), bearer("no token"), operator, service, app, organiser, host, guest, third]

    for title in all_titles():
        callers += await _matches(subject, title, people, operator, service)
        table = (await call(host, "CreateTable", title=title.id, seat_count=5)).table
        await call(guest, "JoinTable", table_id=table.id)
        await call(host, "AddBot", table_id=table.id, bot_level="random")
        await call(app, "CreateTable", title=title.id, seat_count=3, player_id=user, invite_only=True)
        await call(guest, "ListTables", page_size=1)
        await _tournament(subject, title, organiser, people)
    ticket = (await call(host, "CreateTicket", title=title.id, seat_counts=[4], party_size=3)).ticket
    await call(guest, "JoinParty", party_code=ticket.party_code)
    for name in ("GetTicket", "WatchTicket"):
        await call(host, name, ticket_id=ticket.id)
    await call(host, "ListTickets")
    await _series(subject, title, organiser, people)
    await _seldom_reached(subject, title, operator, third)
    return [*callers, await _site(subject, title, app_id, app, user)]


async def _site(subject, title, app_id, app, user):
    """What an app does. Return a webhook worker's token."""
    call, name = subject.call, title.wire.service.full_name
    other = (await call(app, "ExchangeUser", user_id=secrets.token_hex(4), display_name="Other")).player.id
    table = (await call(app, "CreateTable", title=title.id, seat_count=2, invited_player_ids=[user, other])).table
    await call(app, "ListTables", invited=True, player_id=user)
    for each in (user, other):
        table = (await call(app, "JoinTable", table_id=table.id, player_id=each)).table
    await call(app, "Act", name, match_id=table.match_id, control={"pause": {}})
    await call(app, "GetMatch", name, match_id=table.match_id, player_id=user, as_text=True)
    await call(app, "ListResults", app_id=app_id)
    await call(app, "ListEvents", page_size=1)
    await call(app, "WatchEvents", after_position=0)
    await call((), "RedeemSignInCode", code=(await call(app, "CreateSignInCode", player_id=user)).code)
    for last in ("DeleteWebhook", "ListDeliveries"):
        made = await call(app, "CreateWebhook", url="http://127.0.0.1/hook", event_types=["turn.started"])
        hook = {"webhook_id": made.webhook.id}
        await call(app, "PingWebhook", **hook)
        await call(app, "RotateWebhookSecret", **hook, overlap="60s")
        await call(app, "ReplayEvents", **hook, after_position=0)
        await call(app, "UpdateWebhook", **hook, enabled=False)
        await call(app, last, **hook)
    await call(app, "ListWebhooks")
    sender = subject.stack.headers(Role.WEBHOOK_SENDER, f"{app_id} {made.webhook.id} batch")
    await call(sender, "ReportDeliveries", attempts=[{"message_id": "x", "outcome": 1}])
    return sender


async def _moderation(subject, where, author, reader, operator):
    call = subject.call
    said = (await call(reader, "ListChatMessages", **where)).messages[0]
    report = (await call(reader, "ReportChatMessage", **where, message_id=said.id, reason="Rude")).report
    for method in ("MutePlayer", "UnmutePlayer", "BlockPlayer", "UnblockPlayer"):
        await call(reader, method, target_id=said.player_id)
    await call(reader, "ListMutes")
    await call(operator, "GetReport", report_id=report.id)
    await call(operator, "ListReports", open_only=True)
    await call(operator, "ResolveReport", report_id=report.id, outcome="REPORT_OUTCOME_UPHELD")
    await call(operator, "SetSilence", player_id=said.player_id, silenced=False)
    await call(operator, "ListSilences")
    await call(author, "RemoveChatMessage", **where, message_id=said.id)


async def _seldom_reached(subject, title, operator, player):
    """Requests that need the right caller and state, which chance doesn't always bring together."""
    call = subject.call
    for last in ("StartTable", "CloseTable"):
        table = (await call(player, "CreateTable", title=title.id, seat_count=5, bot_count=2)).table
        await call(
            player, "ClearSeat", table_id=table.id, seat=next(n for n, s in enumerate(table.seats) if s.bot_level)
        )
        await call(player, last, table_id=table.id)
    ticket = (await call(player, "CreateTicket", title=title.id, seat_counts=[4], party_size=2)).ticket
    await call(player, "CancelTicket", ticket_id=ticket.id)
    leaver = await call((), "RegisterPlayer", display_name="Leaver")
    await call((), "RevokeCredential", credential=leaver.credential)
    await call(operator, "SetBan", account_id=leaver.player.id, banned=True)
    await call(player, "ExportPlayerData")
    await call(operator, "DeletePlayer", player_id=leaver.player.id)
    await call(player, "WatchMyMatches", include_invitations=True)
    await call(operator, "ListSetAsideEntries")
    rated = next(each for each in all_titles() if not each.traits.cooperative)
    for name in ("GetLeaderboard", "ListRepeatedWins"):
        await call(operator, name, title=rated.id)


async def _matches(subject, title, people, operator, service):
    """One that is over and one that is running. Return the workers' tokens for the latter."""
    call, name, host = subject.call, title.wire.service.full_name, next(iter(people.values()))
    seats = [{"player_id": each} for each in people]
    clock = {"allowance": "600s", "bank": "60s"}
    table = await call(host, "CreateTable", title=title.id, seat_count=3, bot_count=2, clock=clock, undo_allowed=True)
    await call(operator, "Act", name, match_id=table.table.match_id, control={"end": {"abort": True}})
    subject.finished_match = table.table.match_id
    export = (await call(host, "ExportMatch", name, match_id=table.table.match_id)).export
    for fork in ({"match_id": export.match.id}, {"export": base64.b64encode(export.SerializeToString()).decode()}):
        await call(host, "CreateTable", title=title.id, seat_count=3, bot_count=2, fork={**fork, "version": 1})

    reviewers = await _review(subject, title, host, export) if title.tactics else []

    match_id = f"m{secrets.token_hex(6)}"
    await call(
        service, "CreateMatch", name, match={"id": match_id, "seats": seats, "clock": clock, "undo_allowed": True}
    )
    await call(operator, "Act", name, match_id=match_id, control={"extend": {"duration": "5s"}}, seat=0)
    await call(host, "Act", name, match_id=match_id, control={"preferences": {"asking": "ASKING_ALWAYS"}})
    await call(host, "Play", name, act={"match_id": match_id, "control": {"chat": {"text": "Hello"}}})
    await _moderation(subject, {"title": title.id, "match_id": match_id}, *list(people.values())[:2], operator)
    await call(host, "Watch", name, match_id=match_id, after_version=0)
    for move in (True, False):
        public = await call(service, "GetMatch", name, match_id=match_id, history_after_version=0)
        who = list(people.values())[public.update.awaited[0].seat]
        decision = (await call(who, "GetMatch", name, match_id=match_id)).update.decisions[0]
        if move:
            await call(who, "Act", name, match_id=match_id, decision_id=decision.id, option_index=0, request_id="r")
    act = subject.accepted[f"{name}.Act"]
    act.append((who, type(act[0][1])(match_id=match_id, decision_id=decision.id, action=decision.options[0].action)))
    headers = subject.stack.headers
    return [headers(Role.BOT, match_id, seat=1), headers(Role.TIMEKEEPER, match_id), *reviewers]


async def _review(subject, title, player, export):
    """Return the worker's token."""
    await subject.call(player, "WatchReview", title=title.id, match_id=export.match.id)
    worker = subject.stack.headers(Role.REVIEWER, f"{title.id} {export.match.id} {review_id(export)}")
    await subject.call(worker, "BeginReview")
    await subject.call(worker, "ReportReview", progress=0.5)
    await subject.call(worker, "ReportReview", review={"versions": [1], "seats": [{"prospects": [0.5]}]})
    return [worker]


async def _tournament(subject, title, organiser, people):
    call, (host, guest, _) = subject.call, people.values()
    preset = (await call((), "ListTournamentPresets", title=title.id)).presets[0]
    made = await call(organiser, "CreateTournament", tournament={"name": "Cup", "title": title.id}, preset=preset.name)
    # The whole format, so that each of its fields gets changed.
    _, request = subject.accepted["tablestream.api.v1.TournamentService.CreateTournament"][-1]
    request.ClearField("preset")
    request.tournament.format.CopyFrom(preset.format)
    cup = {"tournament_id": made.tournament.id}
    entrants = [
        {"name": "Ada", "rating": 1500, "club": "North"},
        *({"name": f"B{n}", "bot_level": "random"} for n in range(8)),
    ]
    await call(organiser, "AddEntrants", **cup, entrants=entrants)
    await call(organiser, "ListEntrants", **cup, claim_codes=True, page_size=2)
    await call(host, "EnterTournament", **cup)
    await call(guest, "EnterTournament", **cup)
    await call(host, "CheckIn", **cup)
    await call(organiser, "DirectTournament", **cup, act={"check_in": {"entrant_id": 2}, "reason": "Present"})
    await call(host, "CallOrganiser", **cup, text="Where do I sit?")
    edit = {
        "name": "Open",
        "description": "Welcome",
        "time_zone": "Europe/Berlin",
        "format": MessageToDict(preset.format),
    }
    edit["entry_requirements"] = {"no_bot_accounts": True}
    for act in (
        {"answer_call": {"call_id": 1}},
        {"edit": {"tournament": edit, "fields": list(edit)}},
        {"edit_entrant": {"entrant_id": 1, "name": "Adele", "club": "South", "rating": 1400}},
        {"reissue_code": {"entrant_id": 1}},
        {"announce": {"text": "Lunch is at one"}},
        {"penalise": {"entrant_id": 2, "points": 1}},
        {"add_organiser": {"account_id": list(people)[1]}},
        {"start_round": {"round": 1}},
    ):
        await call(organiser, "DirectTournament", **cup, act=act)
    await call(organiser, "ListTournaments", organised=True)
    await call(organiser, "PreviewRoster", file=base64.b64encode(b"Name,Club\nAnn,Cork\n").decode())
    await call(organiser, "GetTournamentOverview", **cup)
    await call(host, "WatchMyTournaments")
    await call((), "ExportTournament", **cup)
    await call((), "GetStandings", **cup, stage=1)


async def _series(subject, title, organiser, people):
    call, (host, guest, _) = subject.call, people.values()
    rules = {"season_length": 5, "best_results": 2, "points": [5, 3], "lead_time": "3600s", "check_in_period": "600s"}
    plan = {"name": "Club", "template": {"title": title.id}, "time_zone": "Europe/Berlin", "recurring": rules}
    club = {"series_id": (await call(organiser, "CreateSeries", series=plan)).series.id}
    added = await call(
        organiser, "AddSeriesMembers", **club, entrants=[{"name": "Ada", "rating": 1500, "club": "North"}]
    )
    await call(host, "JoinSeries", **club, claim_code=added.members[0].claim_code)
    await call(guest, "JoinSeries", **club)
    await call(guest, "LeaveSeries", **club)
    await call(organiser, "DirectSeries", **club, edit={"series": {"name": "Night"}, "fields": ["name"]})
    await call(organiser, "DirectSeries", **club, edit_member={"entrant_id": 1, "club": "South"})
    await call(organiser, "ListSeriesMembers", **club, claim_codes=True, page_size=1)
    await call((), "ListSeriesActs", **club, page_size=1)
    await call((), "GetSeries", **club)
    await call((), "GetSeason", **club)
    await call((), "ListSeries", active_only=True)
