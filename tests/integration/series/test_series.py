"""Series through the SDK, on real services."""

import asyncio
import time
from dataclasses import dataclass

from google.protobuf.json_format import ParseDict

from tablestream.api.v1 import personal_data_pb2, players_pb2
from tablestream.api.v1 import series_pb2 as pb
from tablestream.api.v1 import tournaments_pb2 as api
from tablestream.api.v1.rosters_pb2 import PreviewRosterRequest
from tablestream.api.v1.tournament_pb2 import ENTRANT_STATUS_PRESENT, TOURNAMENT_STATUS_CANCELLED
from tablestream.backup.file import reading
from tablestream.backup.removals import LaterRemovals
from tablestream.backup.restore import restore
from tablestream.client import AsyncClient
from tablestream.infra.auth.callers import Role
from tablestream.tournaments.series.writer import TournamentWriter
from tablestream.tournaments.service import rebuild
from tests.integration.backup.stores import back_up, bring_back, connected, contents, sibling
from tests.integration.tournaments.venue import Venue, refused
from tests.support.stack import eventually

FORMAT = {"stages": [{"kind": "STAGE_KIND_HEATS", "table_size": 2}], "options": {"rounds": "1"}, "rated": True}


@dataclass
class Desk:
    venue: Venue
    id: str = ""

    async def create(self, template=None, request_id="", **series):
        series |= {"name": "Club", "template": {"title": "lanterns", "format": FORMAT, **(template or {})}}
        request = ParseDict({"series": series, "request_id": request_id}, pb.CreateSeriesRequest())
        self.id = (await self.venue.organiser.series.CreateSeries(request)).series.id
        return self.id

    def direct(self, by=None, **act):
        return (by or self.venue.organiser).series.DirectSeries(pb.DirectSeriesRequest(series_id=self.id, **act))

    async def add(self, *names):
        request = pb.AddSeriesMembersRequest(series_id=self.id, entrants=[{"name": n, "club": n} for n in names])
        return [member.claim_code for member in (await self.venue.organiser.series.AddSeriesMembers(request)).members]

    async def join(self, client, code=""):
        return (await client.series.JoinSeries(pb.JoinSeriesRequest(series_id=self.id, claim_code=code))).member

    async def season(self, until=lambda season: season.tournaments):
        async def read():
            season = await self.venue.public.series.GetSeason(pb.GetSeasonRequest(series_id=self.id))
            return until(season) and season

        season = await eventually(read)
        self.venue.id, self.venue.title = season.tournaments[-1].id, "lanterns"
        return season

    async def field(self, *wanted):
        """Wait until the latest tournament has these names and players, other than the withdrawn."""

        async def read():
            listed = await self.venue.public.tournaments.ListEntrants(
                api.ListEntrantsRequest(tournament_id=self.venue.id)
            )
            present = [each for each in listed.entrants if each.status == ENTRANT_STATUS_PRESENT]
            return [(each.name, each.player_id) for each in present] == list(wanted)

        await eventually(read)


async def test_a_scheduled_event_follows_its_members_and_organisers_and_fills_the_table(stack, venue):
    await stack.start("matchmaking", "scoring", "lanterns")
    desk, plan = Desk(venue), {"schedule": "0 3 1 * *", "recurring": {"lead_time": f"{40 * 86400}s"}}
    assert await desk.create({"roster_only": True}, "r", **plan) == await desk.create(
        {"roster_only": True}, "r", **plan
    )
    (event,) = (await desk.season()).tournaments
    assert (event.series_id, event.round_start_times[0].ToDatetime().day) == (desk.id, 1)

    codes = await desk.add("Secret Ann", "Bob")
    ann, bob, phone = [await venue.player(name) for name in ("a", "b", "c")]
    assert await refused(desk.join(ann)) == "ROSTER_ONLY"
    assert await refused(desk.direct(ann, end={})) == "NOT_THE_ORGANISER"
    with_codes = pb.ListSeriesMembersRequest(series_id=desk.id, claim_codes=True)
    assert await refused(ann.series.ListSeriesMembers(with_codes)) == "NOT_THE_ORGANISER"
    public = await ann.series.ListSeriesMembers(pb.ListSeriesMembersRequest(series_id=desk.id))
    assert [member.claim_code for member in public.members] == ["", ""]
    ann_id, bob_id = [(await desk.join(who, code)).player_id for who, code in zip((ann, bob), codes, strict=True)]
    await desk.field(("Secret Ann", ann_id), ("Bob", bob_id))
    await bob.series.LeaveSeries(pb.LeaveSeriesRequest(series_id=desk.id))
    await desk.field(("Secret Ann", ann_id))
    phone_id = (await desk.join(phone, (await desk.direct(reissue_code_member_id=2)).member.claim_code)).player_id
    await desk.field(("Secret Ann", ann_id), ("Bob", phone_id))

    await desk.direct(add_organiser_id=bob_id)
    await desk.season(lambda season: len(season.tournaments[0].organisers) == 2)
    await venue.act(by=bob, start_round={"round": 1})
    (table,) = await venue.tables(1)
    await venue.play(table, {1: ann, 2: phone})
    await desk.season(lambda season: season.standings)
    for winner, name in ((1, "Secret Ann"), (2, "Bob")):
        scores = [50 if seat.entrant_id == winner else 1 for seat in table.seats]
        await venue.act(correct={"round": 1, "table": 1, "scores": scores})
        await desk.season(
            lambda season, name=name: (season.standings[0].name, season.standings[0].points) == (name, 25)
        )
    await desk.direct(bob, remove_organiser_id=bob_id)
    await desk.season(lambda season: len(season.tournaments[0].organisers) == 1)
    assert await refused(desk.direct(add_organiser_id=bob_id)) == "NOT_THE_ORGANISER"

    ann = await venue.player("d")
    ann_id = (await desk.join(ann, (await desk.direct(reissue_code_member_id=1)).member.claim_code)).player_id
    await desk.direct(edit_member={"entrant_id": 1, "club": "Secret Ann's club"})
    exported = await ann.matchmaking.ExportPlayerData(personal_data_pb2.ExportPlayerDataRequest())
    assert [each.member.name for each in exported.series.memberships] == ["Secret Ann"]
    await ann.matchmaking.DeletePlayer(personal_data_pb2.DeletePlayerRequest(player_id=ann_id))
    await desk.season(lambda season: season.standings[1].name == "Deleted player")
    assert "Secret Ann" not in repr([await contents(stack, f"{{{tag}}}:*") for tag in ("series", "tournaments")])


async def test_a_season_is_made_once_through_a_failure_a_restore_a_rebuild_and_two_replicas(
    stack, venue, tmp_path, monkeypatch
):
    async def dies_half_way(self, state, opening, organisers):
        first = type(opening.opened)(season=1, start_time=opening.opened.start_time, fields=opening.opened.fields[:1])
        await make(self, state, opening._replace(opened=first), organisers)
        await asyncio.Event().wait()

    await stack.start("matchmaking")
    desk, make = Desk(venue), TournamentWriter._make
    await desk.create(league={"division_size": 2})
    operator = venue.public.with_token(stack.token(Role.OPERATOR))
    issue = players_pb2.IssueCredentialRequest(role=players_pb2.ACCOUNT_ROLE_APP, display_name="Site")
    app = venue.public.with_credential((await operator.matchmaking.IssueCredential(issue)).credential)
    for number in range(4):
        user = await app.matchmaking.ExchangeUser(
            players_pb2.ExchangeUserRequest(user_id=f"u{number}", display_name="U")
        )
        await app.series.JoinSeries(pb.JoinSeriesRequest(series_id=desk.id, player_id=user.player.id))
    with monkeypatch.context() as patched:
        patched.setattr(TournamentWriter, "_make", dies_half_way)
        for _ in range(2):
            await desk.direct(start_next={"number": 1})
        await eventually(lambda: contents(stack, "{tournaments}:log:*"))
    await back_up(stack, tmp_path / "saved")
    await bring_back(target := await sibling(stack), tmp_path / "saved")
    store = await target.store()
    await store.redis.delete(store.key("series", "lists"), store.key("series", "due"))
    await rebuild(store)

    await asyncio.gather(target.start("matchmaking"), target.replica("matchmaking"))
    async with AsyncClient(target.address) as public:
        desk.venue = Venue(target, public, public)
        season = await desk.season()
        listed = (await public.tournaments.ListTournaments(api.ListTournamentsRequest())).tournaments
        assert sorted((each.id, each.entrant_count) for each in listed) == sorted((t.id, 2) for t in season.tournaments)
        names = [sorted(line.member.name for line in division.standings) for division in season.divisions]
        assert names == [["U (#1)", "U (#2)"], ["U (#3)", "U (#4)"]]
        assert [each.id for each in (await public.series.ListSeries(pb.ListSeriesRequest())).series] == [desk.id]


async def test_a_season_lasts_until_its_last_event_is_over_and_one_that_nobody_came_to_is_cancelled(
    stack, venue, monkeypatch
):
    await stack.start("matchmaking")
    desk = Desk(venue)
    await desk.create({"roster_only": True}, recurring={"season_length": 1})
    for number in (1, 2):
        await desk.direct(start_next={"number": number})
    assert (await desk.season()).season == 1
    monkeypatch.setattr("tablestream.tournaments.series.domain.openings.GIVE_UP_MS", 0)
    await desk.direct(end={})
    await desk.season(lambda season: season.season == 2 and season.finished)
    (act,) = (
        await venue.public.tournaments.ListOrganiserActs(api.ListOrganiserActsRequest(tournament_id=venue.id))
    ).acts
    assert (act.WhichOneof("kind"), act.organiser_name) == ("cancel", "Club")


async def test_a_removal_and_a_leaving_are_each_undone_only_by_whoever_did_it(stack, venue):
    await stack.start("matchmaking", "scoring")
    desk, ann, helper = Desk(venue), await venue.player("a"), await venue.player("Quixotic")
    await desk.create({"roster_only": True})
    ann_id = (await desk.join(ann, *await desk.add("Ann"))).player_id
    await desk.direct(start_next={"number": 1, "start_time": {"seconds": int(time.time()) + 86400}})
    await desk.season()
    await desk.field(("Ann", ann_id))
    helper_id = (await helper.matchmaking.ExportPlayerData(personal_data_pb2.ExportPlayerDataRequest())).player.id
    await desk.direct(add_organiser_id=helper_id)
    await desk.direct(helper, remove_member_id=1)
    await desk.field()
    assert await refused(venue.enter(ann)) == "ENTRY_REJECTED"

    await ann.series.LeaveSeries(pb.LeaveSeriesRequest(series_id=desk.id))
    assert await refused(desk.join(ann)) == "MEMBER_REMOVED"
    assert (await desk.direct(reinstate_member_id=1)).member.status == pb.SERIES_MEMBER_STATUS_LEFT
    await desk.join(ann)
    await desk.field(("Ann", ann_id))

    exported = await helper.matchmaking.ExportPlayerData(personal_data_pb2.ExportPlayerDataRequest())
    assert [act.kind for act in exported.series.memberships[0].acts] == ["add_organiser", "remove"]
    for name in ("Quixotic", "Deleted player"):
        acts = (await venue.public.series.ListSeriesActs(pb.ListSeriesActsRequest(series_id=desk.id))).acts
        assert (acts[3].co_organiser.name, acts[4].organiser.name, acts[4].member_id) == (name, name, 1)
        if name == "Quixotic":
            await helper.matchmaking.DeletePlayer(personal_data_pb2.DeletePlayerRequest(player_id=helper_id))


async def test_a_deletion_reaches_the_place_that_a_member_had_before_they_found_their_code(stack, venue):
    await stack.start("matchmaking")
    desk, ann = Desk(venue), await venue.player("a")
    await desk.create()
    (code,) = await desk.add("Ann")
    await desk.direct(edit_member={"entrant_id": (await desk.join(ann)).id, "name": "Secret", "club": "Secret"})
    ann_id = (await desk.join(ann, code)).player_id
    await ann.matchmaking.DeletePlayer(personal_data_pb2.DeletePlayerRequest(player_id=ann_id))
    assert "Secret" not in repr(await contents(stack, "{series}:*"))


async def test_a_restore_takes_a_player_who_was_deleted_later_out_of_their_series(stack, venue, tmp_path):
    await stack.start("matchmaking")
    desk, ann = Desk(venue), await venue.player("a")
    await desk.create()
    code, _ = await desk.add("Secret", "Bob")
    ann_id = (await desk.join(ann, code)).player_id
    await back_up(stack, file := tmp_path / "saved.backup")
    (listed := tmp_path / "removals.txt").write_text(f"{time.time_ns() // 1000}.deleted.{ann_id}")

    async with connected(target := await sibling(stack)) as store:
        with reading(file) as saved:
            await restore(store, saved, removals=LaterRemovals([str(listed)]))

    stored = repr(await contents(target, "{series}:*"))
    assert ("Secret" in stored, "Bob" in stored) == (False, True)


async def test_entry_to_a_series_and_its_event_goes_by_the_ratings_that_scoring_has(stack, venue):
    await stack.start("matchmaking", "scoring", "lanterns")
    await venue.create(*FORMAT["stages"], form={"rated": True})
    players, newcomer = await venue.sign_up(2), await venue.player("New")
    await venue.act(start_round={"round": 1})
    await venue.play((await venue.tables(1))[0], players)
    await venue.finished(1)

    desk = Desk(venue)
    await desk.create({"entry_requirements": {"min_rated_matches": 1}})
    await desk.direct(start_next={"number": 1})
    await desk.season()
    assert await refused(desk.join(newcomer)) == await refused(venue.enter(newcomer)) == "ENTRY_REQUIREMENTS_NOT_MET"
    assert (await desk.join(players[1])).status == pb.SERIES_MEMBER_STATUS_ACTIVE
    assert (await venue.enter(players[2])).status == ENTRANT_STATUS_PRESENT


async def test_a_player_may_preview_a_roster_while_they_co_organise_a_series(stack, venue):
    await stack.start("matchmaking")
    desk, helper, request = Desk(venue), await venue.player("a"), PreviewRosterRequest(file=b"Name\nAnn\n")
    await desk.create()
    helper_id = (await desk.join(helper)).player_id
    await desk.direct(add_organiser_id=helper_id)
    assert [each.name for each in (await helper.tournaments.PreviewRoster(request)).entrants] == ["Ann"]
    await desk.direct(remove_organiser_id=helper_id)
    assert await refused(helper.tournaments.PreviewRoster(request)) == "NOT_THE_ORGANISER"


async def test_a_removed_co_organiser_loses_the_older_tournaments_too(stack, venue, monkeypatch):
    monkeypatch.setattr("tablestream.tournaments.series.writer._DIRECTED", 1)
    await stack.start("matchmaking")
    desk = Desk(venue)
    await desk.create()
    helper_id = (await desk.join(await venue.player("a"))).player_id
    await desk.direct(add_organiser_id=helper_id)
    for number in (1, 2):
        await desk.direct(start_next={"number": number})
    await desk.season(lambda season: [len(each.organisers) for each in season.tournaments] == [2, 2])
    await desk.direct(remove_organiser_id=helper_id)
    await desk.season(lambda season: [len(each.organisers) for each in season.tournaments] == [1, 1])


async def test_a_deleted_co_organisers_words_leave_the_series_and_its_tournaments(stack, venue, monkeypatch):
    await stack.start("matchmaking", "scoring")
    desk, helper = Desk(venue), await venue.player("a")
    await desk.create({"description": "Welcome", "roster_only": True})
    helper_id = (await helper.matchmaking.ExportPlayerData(personal_data_pb2.ExportPlayerDataRequest())).player.id
    await desk.direct(add_organiser_id=helper_id)
    words = {"name": "Secret", "template": {"description": "Secret"}}
    fields = ["name", "template.description"]
    await desk.direct(helper, edit={"series": words, "fields": fields})
    monkeypatch.setattr("tablestream.tournaments.series.domain.openings.GIVE_UP_MS", 0)
    await desk.direct(start_next={"number": 1})
    season = await desk.season(
        lambda season: [each.status for each in season.tournaments] == [TOURNAMENT_STATUS_CANCELLED]
    )
    assert season.tournaments[0].name == "Secret: season 1, event 1"
    await desk.direct(edit={"series": {"name": "Secret", "template": {"description": "New"}}, "fields": fields})

    await helper.matchmaking.DeletePlayer(personal_data_pb2.DeletePlayerRequest(player_id=helper_id))
    series = (await venue.public.series.GetSeries(pb.GetSeriesRequest(series_id=desk.id))).series
    (event,) = (await desk.season()).tournaments
    assert (series.name, series.template.description) == ("Club", "New")
    assert (event.name, event.description) == ("Club: season 1, event 1", "Welcome")
    assert "Secret" not in repr([await contents(stack, f"{{{tag}}}:*") for tag in ("series", "tournaments")])


async def test_a_series_makes_nothing_while_its_creator_is_banned(stack, venue):
    await stack.start("matchmaking")
    operator = venue.public.with_token(stack.token(Role.OPERATOR))
    issue = players_pb2.IssueCredentialRequest(role=players_pb2.ACCOUNT_ROLE_ORGANISER, display_name="Olga")
    issued = await operator.matchmaking.IssueCredential(issue)
    desk = Desk(Venue(stack, venue.public, venue.public.with_credential(issued.credential)))
    await desk.create()
    await operator.matchmaking.SetBan(players_pb2.SetBanRequest(account_id=issued.account.id, banned=True))
    plan = {"schedule": "0 3 1 * *", "recurring": {"lead_time": {"seconds": 40 * 86400}}}
    await desk.direct(operator, edit={"series": plan, "fields": ["schedule", "recurring.lead_time"]})
    store = await stack.store()

    async def is_put_off():
        return await store.redis.zscore(store.key("series", "due"), desk.id) > time.time() * 1000

    await eventually(is_put_off)
    series = (await venue.public.series.GetSeries(pb.GetSeriesRequest(series_id=desk.id))).series
    assert (series.event_count, series.obstacle) == (0, "The series' creator may not make tournaments at present.")
    assert await refused(desk.direct(operator, start_next={"number": 1})) == "SERIES_NOT_READY"

    await operator.matchmaking.SetBan(players_pb2.SetBanRequest(account_id=issued.account.id))
    await desk.direct(operator, edit={"series": {"name": "Back"}, "fields": ["name"]})  # It has a scheduler look now.
    assert len((await desk.season()).tournaments) == 1
