from google.protobuf.message_factory import GetMessageClass

from tablestream.api.v1 import players_pb2
from tablestream.api.v1 import tournaments_pb2 as api
from tablestream.client import ApiError
from tablestream.infra.auth.callers import Role
from tablestream.tournaments.service import SERVICE
from tests.integration.tournaments.venue import creation, refused
from tests.unit.tournaments.hall import stage

ORGANISERS = {Role.ORGANISER, Role.OPERATOR, Role.SERVICE}
CO_ORGANISERS = {*ORGANISERS, Role.PLAYER}
PLAYERS = {Role.PLAYER, Role.APP}
WRITERS = {
    "CreateTournament": ORGANISERS,
    "AddEntrants": CO_ORGANISERS,
    "DirectTournament": CO_ORGANISERS,
    "PreviewRoster": CO_ORGANISERS,
    "GetTournamentOverview": CO_ORGANISERS,
    "CallOrganiser": PLAYERS,
    "WatchMyTournaments": PLAYERS,
    "EnterTournament": PLAYERS,
    "CheckIn": PLAYERS,
    "Withdraw": PLAYERS,
}


async def test_every_method_lets_in_just_its_roles(stack, venue):
    await stack.start("matchmaking")
    for method in SERVICE.methods:
        admitted = set()
        for role in Role:
            client = venue.public.with_token("" if role is Role.ANONYMOUS else stack.token(role))
            call = getattr(client.tournaments, method.name)(GetMessageClass(method.input_type)())
            try:
                await (anext(call) if method.server_streaming else call)
            except ApiError as error:
                assert error.reason != "INTERNAL"
                if error.reason in ("TOKEN_MISSING", "ROLE_NOT_ALLOWED"):
                    continue
            admitted.add(role)
        assert admitted == WRITERS.get(method.name, {Role.ANONYMOUS, *PLAYERS, *ORGANISERS}), method.name


async def test_only_its_own_organiser_and_operators_direct_a_tournament_or_see_its_codes(stack, venue):
    await stack.start("matchmaking")
    await venue.create(stage("heats"))
    (ann,) = await venue.add({"name": "Ann"})
    rival = venue.public.with_token(stack.token(Role.ORGANISER, "rival"))
    operator = venue.public.with_token(stack.token(Role.OPERATOR))
    namesake = venue.public.with_token(stack.token(Role.PLAYER, "org"))
    codes = api.ListEntrantsRequest(tournament_id=venue.id, claim_codes=True)
    for client in (rival, namesake, venue.public):
        assert await refused(client.tournaments.ListEntrants(codes)) == "NOT_THE_ORGANISER"
    assert await refused(venue.act(by=rival, cancel={})) == "NOT_THE_ORGANISER"
    roster = api.AddEntrantsRequest(tournament_id=venue.id, entrants=[{"name": "Bob"}])
    assert await refused(rival.tournaments.AddEntrants(roster)) == "NOT_THE_ORGANISER"
    assert (await operator.tournaments.ListEntrants(codes)).entrants[0].claim_code == ann.claim_code != ""
    shown = await venue.public.tournaments.ListEntrants(api.ListEntrantsRequest(tournament_id=venue.id))
    assert shown.entrants[0].claim_code == ""
    assert (await venue.act(by=operator, pause={})).paused


async def test_a_repeated_request_creates_once_and_a_bad_roster_adds_nobody(stack, venue):
    await stack.start("matchmaking")
    request = creation(stage("heats"))
    request.request_id = "once"
    first, second = [(await venue.organiser.tournaments.CreateTournament(request)).tournament for _ in range(2)]
    request.tournament.name = "Another"
    assert await refused(venue.organiser.tournaments.CreateTournament(request)) == "REQUEST_ID_REUSED"
    venue.id = first.id
    added = await venue.add({"name": "Ann"}, request_id="roster")
    await venue.add({"name": "Bob"})
    assert (first, added) == (second, await venue.add({"name": "Ann"}, request_id="roster"))
    for last, reason in [
        ({"name": "ann"}, "DUPLICATE_ENTRANT"),
        ({"name": "Dan", "player_id": "nobody"}, "INVALID_FIELD"),
        ({"name": "Dan", "rating": float("nan")}, "INVALID_FIELD"),
        ({"name": "Dan", "bot_level": "genius"}, "INVALID_SETUP"),
    ]:
        assert await refused(venue.add({"name": "Cat"}, last)) == reason
    assert (await venue.tournament()).entrant_count == 2


async def test_lists_are_paged_and_filtered_and_an_organisers_open_tournaments_are_capped(stack, venue):
    await stack.start("matchmaking", max_active_tournaments=3)
    made = [await venue.create(stage("heats"), title=title) for title in ("lanterns", "elgrande", "lanterns")]
    assert await refused(venue.create(stage("heats"))) == "TOO_MANY_TOURNAMENTS"
    await venue.act(cancel={})
    made.append(await venue.create(stage("heats")))

    async def listed(**filters):
        request, found = api.ListTournamentsRequest(page_size=2, **filters), []
        while True:
            page = await venue.public.tournaments.ListTournaments(request)
            found += [[each.id for each in made].index(each.id) for each in page.tournaments]
            if not (token := page.next_page_token):
                return found
            request.page_token = token

    assert await listed() == [3, 2, 1, 0]
    assert await listed(active_only=True, title="lanterns") == [3, 0]
    assert await refused(listed(page_token="x y")) == "INVALID_FIELD"
    venue.id = "nothing"
    assert await refused(venue.tournament()) == "TOURNAMENT_NOT_FOUND"


async def test_an_organiser_cannot_enter_an_apps_user_or_put_anybodys_rating_at_stake(stack, venue):
    await stack.start("matchmaking")
    operator = venue.public.with_token(stack.token(Role.OPERATOR))
    issued = await operator.matchmaking.IssueCredential(
        players_pb2.IssueCredentialRequest(role="ACCOUNT_ROLE_APP", display_name="App")
    )
    app = venue.public.with_token(stack.token(Role.APP, issued.account.id))
    user = (await app.matchmaking.ExchangeUser(players_pb2.ExchangeUserRequest(user_id="u", display_name="U"))).player
    ann = await venue.public.with_token("").register("Ann")
    await venue.create(stage("heats"))
    assert await refused(venue.add({"name": "U", "player_id": user.id})) == "NOT_YOUR_USER"
    assert (await venue.add({"name": "Ann", "player_id": ann.id}))[0].player_id == ann.id
    (place,) = await venue.add({"name": "U"})
    assert (await venue.enter(app, player_id=user.id, claim_code=place.claim_code)).player_id == user.id
    await venue.create(stage("heats"), form={"rated": True})
    assert await refused(venue.add({"name": "Ann", "player_id": ann.id})) == "INVALID_FIELD"
