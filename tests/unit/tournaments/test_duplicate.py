from tablestream.tournaments.domain import progress, views
from tablestream.tournaments.domain.points import awards
from tablestream.tournaments.scheduler.outbound_calls import match_request
from tests.unit.tournaments.hall import Hall, refused, stage


def pairs(teams, deals=2, *later, **more):
    hall = Hall(0, stage("duplicate", deals, size=2), *later, title="lotr", manual_rounds=True, **more)
    for number in range(2 * teams):
        hall.sign_up(number + 1, team="ABCDEF"[number // 2])
    hall.start()
    return hall


def matchpoints(hall):
    return {line.members[0].team: line.points for line in hall.lines().values()}


def test_a_team_takes_two_for_each_team_beaten_and_one_for_a_tie():
    hall = pairs(4)
    for number, score in enumerate([55, 40, 55, 70], 1):
        hall.finish_table(number, [score] * 2, won=score > 60)
    assert matchpoints(hall) == {"D": 6, "A": 3, "C": 3, "B": 0}


def test_a_team_with_a_leaver_is_beaten_by_all():
    hall = pairs(3)
    hall.finish_table(1, [80, 80], leavers=[2])
    hall.finish_table(2, [30, 30], won=False)
    hall.finish_table(3, [20, 20], won=False)
    assert matchpoints(hall) == {"B": 4, "C": 2, "A": 0}


def test_all_teams_get_one_sealed_deal_and_the_next_is_another():
    hall = pairs(3, form={"rated": True})
    hall.play_round(lambda _: 30)
    hall.start()
    requests = [match_request(hall.state, errand) for errand in hall.launches()]
    assert len({r.seed for r in requests[:3]}) == len({r.seed for r in requests[3:]}) == 1
    assert requests[0].seed != requests[3].seed
    assert {(len(r.seed), r.match.sealed, r.match.rated) for r in requests} == {(32, True, False)}


def test_the_pairing_seed_has_no_part_in_the_deal():
    assert pairs(2, chance=1).launches()[0].launch.deal != pairs(2, chance=2).launches()[0].launch.deal


def test_nothing_is_unsealed_or_shown_until_the_last_team_has_finished():
    hall = pairs(2)

    def shown():
        played = hall.state.latest
        return views.table(hall.state, played, played.tables[0], awards(hall.state.competition, played)).seats[0]

    hall.finish_sealed("cup-r1-t1")
    assert (hall.controls("unseal"), progress.sealed_matches(hall.state)) == ([], ["cup-r1-t2"])
    hall.finish_sealed("cup-r1-t1", "cup-r1-t2")
    hall.finish_table(1, [44, 44])
    assert (hall.state.latest.end_time, shown().HasField("score"), matchpoints(hall)["A"]) == (None, False, 0)
    hall.finish_table(2, [33, 33])
    assert [errand.match_id for errand in hall.controls("unseal")] == ["cup-r1-t1", "cup-r1-t2"]
    assert (hall.state.latest.end_time, shown().score, matchpoints(hall)["A"]) == (hall.now, 44, 2)


def test_a_team_that_has_finished_under_seal_is_no_longer_playing():
    hall = pairs(2)
    hall.finish_sealed("cup-r1-t1")
    assert {each for each in hall.state.entrants if views.open_matches(hall.state, each)} == {3, 4}
    hall.act(withdraw={"entrant_id": 1})
    hall.wait(86_400)
    assert not hall.state.table(1, 1).forfeited(0)
    assert [errand.match_id for errand in hall.controls("end")] == ["cup-r1-t2"]


def test_a_sealed_score_cannot_be_corrected_onto_the_public_record():
    hall = pairs(2)
    hall.finish_sealed("cup-r1-t1")
    refusal = refused(hall.act, correct={"round": 1, "table": 1, "scores": [50, 50]})
    assert "until every team has finished" in str(refusal)


def test_a_table_replayed_after_finishing_under_seal_is_awaited_afresh_and_its_old_result_annulled():
    hall = pairs(2)
    old = hall.result(1, [44, 44])
    hall.finish_sealed("cup-r1-t1")
    hall.act(replay={"round": 1, "table": 1})
    hall.finish_sealed("cup-r1-t1", "cup-r1-t2")
    assert (hall.controls("unseal"), progress.sealed_matches(hall.state)) == ([], ["cup-r1-t1-replay1"])
    hall.finish_sealed("cup-r1-t1-replay1")
    hall.deliver(old)
    assert [errand.match_id for errand in hall.errands if errand.correction.aborted] == ["cup-r1-t1"]


def test_a_table_replayed_after_the_unsealing_is_unsealed_in_its_turn():
    hall = pairs(2)
    hall.finish_sealed("cup-r1-t1", "cup-r1-t2")
    hall.act(replay={"round": 1, "table": 1})
    assert len(hall.controls("unseal")) == 2
    hall.finish_sealed("cup-r1-t1-replay1")
    assert "cup-r1-t1-replay1" in [errand.match_id for errand in hall.controls("unseal")]


def test_cancelling_unseals_what_has_been_played():
    hall = pairs(2)
    hall.finish_sealed("cup-r1-t1")
    hall.act(cancel={})
    assert [errand.match_id for errand in hall.controls("unseal")] == ["cup-r1-t1", "cup-r1-t2"]


def test_a_replayed_table_gets_a_new_deal_and_its_old_match_stays_sealed_to_the_end():
    hall = pairs(2)
    hall.act(replay={"round": 1, "table": 1})
    first, _, again = (errand.launch.deal for errand in hall.launches())
    assert first != again
    assert hall.controls("unseal") == []
    hall.play_round(lambda _: 30)
    assert {errand.match_id for errand in hall.controls("unseal")} == {"cup-r1-t1", "cup-r1-t1-replay1", "cup-r1-t2"}


def test_a_whole_deal_can_be_replayed_with_one_new_deal():
    hall = pairs(2)
    hall.act(replay={"round": 1, "all_tables": True})
    deals = [errand.launch.deal for errand in hall.launches()]
    assert deals[0] == deals[1] != deals[2] == deals[3]


def test_members_take_the_first_seat_in_turn():
    hall = pairs(2)
    hall.play_round(lambda _: 30)
    hall.start()
    assert (hall.tables(1), hall.tables(2)) == ([[1, 2], [3, 4]], [[2, 1], [4, 3]])


def test_a_short_team_sits_out_until_a_substitute_joins():
    hall = pairs(3, deals=3)
    hall.play_round(lambda _: 30)
    assert refused(hall.sign_up, 7, team=" a").reason == "TEAM_FULL"
    hall.act(withdraw={"entrant_id": 1})
    hall.start()
    assert hall.tables() == [[4, 3], [6, 5]]
    hall.sign_up(7, team="a")
    hall.play_round(lambda _: 30)
    hall.start()
    assert hall.tables()[0] == [2, 7]
    assert refused(hall.act, reinstate={"entrant_id": 1}).reason == "TEAM_FULL"


def test_those_with_no_team_are_put_into_teams_by_lot():
    hall = Hall(7, stage("duplicate", size=3), title="lotr")
    hall.start()
    assert [len(table) for table in hall.tables()] == [3, 3]
    assert sorted(matchpoints(hall)) == ["Team 1", "Team 2"]


def test_a_cut_takes_the_best_teams():
    hall = pairs(4, 1, stage("duplicate", size=2, cut=2, options={"sauron": "10"}))
    hall.play_round(lambda entrant: (entrant + 1) // 2)
    hall.start()
    assert [sorted(table) for table in hall.tables()] == [[7, 8], [5, 6]]
    assert match_request(hall.state, hall.launches()[-1]).match.options == {"sauron": "10"}
