"""Entry requirements, approval, and the mending of mistakes with claim codes."""

from random import Random

import pytest

from tablestream.api.store.v1.tournaments_pb2 import TournamentEntry
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1.match_pb2 import MatchSeat
from tablestream.api.v1.scoring_pb2 import SkillRating
from tablestream.infra.errors import Refusal
from tablestream.tournaments.domain import acts, entry, organisers, views
from tablestream.tournaments.domain.name_index import NameIndex
from tablestream.tournaments.domain.standings import standings
from tablestream.tournaments.storage import lists
from tests.unit.tournaments.hall import Hall, player, refused, stage
from tests.unit.tournaments.test_running import check_counts

APPROVAL = {"entry_requirements": {"approval_required": True}}


def test_sign_up_needs_the_rating_the_matches_and_a_person_but_a_code_does_not():
    wanted = {"min_rating": 5, "max_rating": 9, "min_rated_matches": 3, "no_bot_accounts": True}
    hall = Hall(0, stage("swiss"), entry_requirements=wanted)
    for seat, value, matches, said in [
        (player(1), 4.5, 3, "at least 5, and yours is 4.5"),
        (player(1), 9.5, 3, "at most 9"),
        (player(1), 5, 2, "3 rated matches"),
        (MatchSeat(player_id="p1", bot_account=True), 5, 3, "Bot"),
    ]:
        refusal = refused(hall.do, entry.sign_up, seat, "", "", SkillRating(value=value, match_count=matches))
        assert (refusal.reason, said in str(refusal)) == ("ENTRY_REQUIREMENTS_NOT_MET", True)
    assert refused(hall.sign_up, 1).reason == "TOURNAMENT_BUSY"
    hall.do(entry.sign_up, player(1), "", "", SkillRating(value=9, match_count=3))
    hall.add({"name": "Ann"})
    hall.claim(2, 2)
    assert views.summary(hall.state).present_count == 2


def test_those_who_wait_for_approval_hold_no_place():
    hall = Hall(5, stage("swiss"), max_entrants=2, **APPROVAL)
    shown = views.summary(hall.state)
    assert (shown.entrant_count, shown.pending_count) == (0, 5)
    hall.act(reject={"entrant_id": 1})
    assert refused(hall.sign_up, 1).reason == "ENTRY_REJECTED"
    for number in (1, 2):
        hall.act(approve={"entrant_id": number})
    assert refused(hall.act, approve={"entrant_id": 3}).reason == "TOURNAMENT_FULL"
    assert refused(hall.act, reject={"entrant_id": 2}).reason == "ENTRANT_NOT_IN"
    hall.start()
    assert sorted(hall.tables()[0]) == sorted(hall.order()) == [1, 2]


def test_withdrawing_and_coming_back_is_no_way_round_approval():
    hall = Hall(1, stage("swiss"), **APPROVAL)
    hall.do(entry.withdraw, hall.state.entrant(1))
    assert hall.state.entrant(1).status == pb.ENTRANT_STATUS_WITHDRAWN
    hall.sign_up(1)
    assert hall.state.entrant(1).status == pb.ENTRANT_STATUS_PENDING
    assert refused(hall.do, entry.check_in, hall.state.entrant(1)).reason == "ENTRANT_NOT_IN"


def test_the_waiting_list_is_limited_and_never_keeps_a_roster_out(monkeypatch):
    monkeypatch.setattr(entry, "MAX_PENDING", 110)
    hall = Hall(110, stage("swiss"), max_entrants=2, **APPROVAL)
    assert refused(hall.sign_up, 111).reason == "TOURNAMENT_FULL"
    hall.add({"name": "Ann"}, {"name": "Bob"})


def test_who_signed_up_before_finding_their_code_gets_the_rosters_place():
    hall = Hall(2, stage("swiss"))
    hall.add({"name": "Ann", "rating": 7})
    hall.act(keep_apart={"entrant_ids": [1, 2]})
    hall.act(penalise={"entrant_id": 1, "points": 2})
    assert [hall.claim(1, 3) for _ in range(2)] == [1, 0]
    shown = views.entrant_now(hall.state, hall.state.entrant_of("p1"), for_organiser=True)
    assert (shown.id, shown.name, shown.penalty_points, shown.kept_apart_ids, shown.claim_code) == (
        3,
        "Ann",
        2,
        [2],
        "",
    )
    assert sorted(hall.order()) == [2, 3]
    assert "now entrant 3" in str(refused(hall.act, reinstate={"entrant_id": 1}))


def test_who_has_played_keeps_their_results_and_takes_the_rosters_name():
    hall = Hall(4, stage("swiss", 3))
    hall.add({"name": "Ann", "club": "Cork"})
    code = hall.state.entrant(5).claim_code
    hall.start()
    hall.play_round()
    assert [hall.do(entry.claim, player(1), code) for _ in range(2)] == [1, 0]
    line = hall.lines()[1]
    assert (line.members[0].name, line.members[0].club, line.points) == ("Ann", "Cork", 13)
    assert views.open_matches(hall.state, 1) == ["cup-r2-t1"]
    assert (views.summary(hall.state).entrant_count, len(hall.order())) == (4, 4)
    assert refused(hall.do, entry.claim, player(9), code).reason == "WRONG_CLAIM_CODE"


def test_a_code_neither_undoes_a_disqualification_nor_joins_two_records():
    hall = Hall(4, stage("swiss", 3))
    hall.add({"name": "Ann"})
    hall.start()
    hall.act(disqualify={"entrant_id": 1})
    assert refused(hall.claim, 1, 5).reason == "DISQUALIFIED"
    hall.act(reissue_code={"entrant_id": 3})
    assert refused(hall.claim, 2, 3).reason == "DUPLICATE_ENTRANT"


def test_a_reissued_code_moves_a_place_to_another_account_but_not_its_running_match():
    hall = Hall(3, stage("swiss", 2))
    hall.add({"name": "Ann"})
    old = hall.state.entrant(4).claim_code
    hall.claim(4, 4)
    hall.start()
    hall.act(reissue_code={"entrant_id": 4})
    assert "Replay the table" in acts.warnings(hall.state, hall.state.acts[-1])[0]
    assert refused(hall.do, entry.claim, player(9), old).reason == "WRONG_CLAIM_CODE"
    hall.claim(9, 4)
    assert refused(hall.claim, 4, 4).reason == "WRONG_CLAIM_CODE"
    assert ("p4" in hall.state.by_player, views.open_matches(hall.state, 4)) == (False, [])
    hall.play_round(leavers=[4])
    assert views.open_matches(hall.state, 4) == ["cup-r2-t1"]


def test_a_replay_seats_a_places_new_holder():
    hall = Hall(4, stage("swiss"))
    hall.start()
    hall.act(reissue_code={"entrant_id": 4})
    hall.claim(9, 4)
    hall.act(replay={"round": 1, "table": 1})
    assert views.open_matches(hall.state, 4) == ["cup-r1-t1-replay1"]


def test_who_used_anothers_code_can_use_their_own_once_that_is_reissued():
    hall = Hall(0, stage("swiss"))
    hall.add({"name": "Ann"}, {"name": "Bob"})
    hall.claim(2, 1)
    hall.act(reissue_code={"entrant_id": 1})
    hall.claim(2, 2)
    assert hall.state.entrant(1).status == pb.ENTRANT_STATUS_UNCLAIMED
    hall.claim(1, 1)
    assert hall.state.by_player == {"p1": 1, "p2": 2}


def test_members_are_seated_once_even_as_an_apps_users_in_a_rated_tournament():
    hall = Hall(0, stage("swiss"), form={"rated": True})
    members = [(pb.Entrant(), MatchSeat(player_id="p1", app_id="app")), (pb.Entrant(name="Bob"), None)]
    assert [hall.do(entry.seat_members, members) for _ in range(2)] == [2, 0]
    hall.do(entry.seat_members, [(pb.Entrant(name="Bob"), player(2))])
    assert hall.state.by_player == {"p1": 1, "p2": 2}


def mend_at_random(hall, rng):
    who, one, other = rng.randint(1, 20), *(rng.randint(1, len(hall.state.entrants)) for _ in range(2))
    team = rng.choice(["", "Ta", "Tb", "Tc", "Td"]) if hall.state.competition.team_size else ""
    simple = ["approve", "approve", "reject", "reissue_code", "withdraw", "reinstate", "disqualify"]
    kinds = [{kind: {"entrant_id": one}} for kind in simple]
    kinds += [
        {"edit_entrant": {"entrant_id": one, "team": team}},
        {"edit_entrant": {"entrant_id": one, "name": f"Name {who}"}},
        {"penalise": {"entrant_id": one, "points": 1}},
        {"keep_apart": {"entrant_ids": [one, other]}},
        {"answer_call": {"call_id": rng.randint(1, 3)}},
    ]
    match rng.randrange(40):
        case 0:
            hall.start()
        case 1 if hall.state.latest:
            hall.play_round(lambda _: 1)
        case 2:
            hall.edit(entry_requirements={"approval_required": rng.random() < 0.5})
        case 3 | 4:
            hall.do(organisers.call, f"p{who}", "Help")
        case 5 | 6:
            hall.add({"name": f"Name {who}", "team": team})
        case number if number < 13:
            hall.sign_up(who, team=team)
        case number if number < 23:
            hall.do(entry.claim, player(who), hall.state.entrants[one].claim_code)
        case _:
            hall.act(**rng.choice(kinds))


@pytest.mark.parametrize("seed", range(8))
def test_whatever_is_mended_the_counts_and_lists_hold_and_a_deletion_changes_no_result(seed):
    rng, teams = Random(seed), seed % 2
    hall = Hall(4, stage("duplicate", 9, 2) if teams else stage("swiss", 9), title="lotr" if teams else "elgrande")
    state, names = hall.state, NameIndex()
    for _ in range(300):
        try:
            mend_at_random(hall, rng)
        except Refusal:
            continue
        check_counts(state)
        list(names.catching_up(state))
        assert state.by_player == {each.holder.player_id: each.id for each in state.entrants.values() if each.holder}
    assert not state.merged.keys() & {each for r in state.competition.rounds for t in r.tables for each in t.entrants}
    assert set(names.unknown) == {each.id for each in state.entrants.values() if each.holder and not each.name}

    listed, folded = set(), type(state)()
    for logged in map(TournamentEntry.FromString, hall.log):
        for row in filter(None, lists.changed_rows(folded, logged)):
            (listed.add if row[0] == "+" else listed.discard)(row[1:])
        folded.apply(logged)
    assert listed == {row[1:] for row in lists.rows(state, active=not state.over) if row[0] == "+"}

    before = [(line.side, line.points) for line in standings(state.competition)]
    for number in rng.sample(range(1, 21), 4):
        hall.redact(f"p{number}")
        assert not hall.redact(f"p{number}")
    check_counts(hall.state)
    assert [(line.side, line.points) for line in standings(hall.state.competition)] == before
