"""Ways to spoil good evidence, each with the violation that the checker must then find."""

import copy

from tests.chaos.logs import LoggedMatch
from tests.chaos.registry import shows


def _acknowledged(evidence):
    return next(command for command in evidence.records.commands if command.version and command.action.ByteSize())


def _record_of(evidence, command):
    return evidence.logs[command.match_id][command.version - 1][1]


def _stream(evidence):
    """Return a seat's stream of a match that was really played: some end after a few versions."""
    return next(stream for stream in evidence.records.streams if stream.seat is not None and len(stream.received) > 50)


def _spectator(evidence):
    return next(stream for stream in evidence.records.streams if stream.seat is None)


def _asks(update):
    return update.decisions and update.decisions[0].required and len(update.decisions[0].options) > 1


def _first_strike(evidence):
    """Return the entry with a match's first strike, and the `SeatRecord` with the deadline that it followed."""
    match, entry, seat = next(
        (match, entry, timeout.seat)
        for match in map(LoggedMatch, evidence.logs.values())
        for entry, timeout in match.events("timed_out")
        if timeout.strike
    )
    return entry, [each for record in match.records[: entry.version - 1] for each in record.seats if each.seat == seat][
        -1
    ]


def _outage_ms(entry):
    return sum(event.clock_extended.duration.ToMilliseconds() for event in entry.match_events)


def _log(evidence):
    return max(evidence.logs.values(), key=len)


def _rating(evidence, source):
    return next(rating for rating in evidence.ratings[source].values() if rating.match_count)


@shows("command-lost")
def a_log_that_lost_its_tail(evidence):
    command = _acknowledged(evidence)
    del evidence.logs[command.match_id][command.version - 1 :]


@shows("command-lost")
def a_command_acknowledged_as_another_version(evidence):
    _acknowledged(evidence).version += 1


@shows("command-repeated")
def a_command_carried_out_twice(evidence):
    command = _acknowledged(evidence)
    log = evidence.logs[command.match_id]
    again = copy.deepcopy(_record_of(evidence, command))
    again.entry.version = len(log) + 1
    log.append((f"{again.entry.version}-0", again))


@shows("command-changed")
def another_action_than_was_sent(evidence):
    _acknowledged(evidence).action.Clear()


@shows("refused-command-stored")
def a_refusal_of_a_command_that_counted(evidence):
    command = _acknowledged(evidence)
    command.version, command.refusal = 0, "STALE_DECISION"


@shows("command-invented")
def a_move_that_nobody_sent(evidence):
    evidence.records.commands.remove(_acknowledged(evidence))


@shows("update-not-in-log")
def an_update_with_other_events(evidence):
    with _stream(evidence).changing(lambda update: update.events) as update:
        update.events.pop()


@shows("update-not-in-log")
def an_update_of_another_history(evidence):
    with _stream(evidence).changing(lambda update: update.version == 2) as update:
        update.time.seconds += 1


@shows("update-not-in-log")
def an_update_with_another_result(evidence):
    with _stream(evidence).changing(lambda update: update.HasField("result")) as update:
        update.result.scores[0] += 1


@shows("update-not-in-log")
def an_update_with_another_seats_secrets(evidence):
    for stream in evidence.records.streams:
        stream.seat = None


@shows("view-differs")
def a_view_of_an_earlier_version(evidence):
    _, first = next(_stream(evidence).updates())
    with _stream(evidence).changing(lambda update: update.view != first.view) as update:
        update.view.CopyFrom(first.view)


@shows("view-differs")
def a_seats_own_view_shown_to_a_spectator(evidence):
    spectator = _spectator(evidence)
    seated = next(s for s in evidence.records.streams if s.match_id == spectator.match_id and s.seat is not None)
    with spectator.changing(lambda update: update.version == 1) as update:
        update.view.CopyFrom(next(seated.updates())[1].view)


@shows("view-differs")
def a_seat_without_its_own_view(evidence):
    with _stream(evidence).changing(lambda update: update.version == 1) as update:
        update.view.ClearField("own")


@shows("decisions-differ")
def a_decision_that_lacks_an_option(evidence):
    with _stream(evidence).changing(_asks) as update:
        update.decisions[0].options.pop()


@shows("decisions-differ")
def a_decision_with_another_default(evidence):
    with _stream(evidence).changing(_asks) as update:
        update.decisions[0].default_index ^= 1


@shows("decisions-differ")
def a_decision_shown_to_a_spectator(evidence):
    with _spectator(evidence).changing(lambda update: update.version == 1) as update:
        update.decisions.add(required=True)


@shows("decisions-withheld")
def a_seat_that_was_never_told_its_options(evidence):
    stream = _stream(evidence)
    while any(update.decisions for _, update in stream.updates()):
        with stream.changing(lambda update: update.decisions) as update:
            update.ClearField("decisions")


@shows("awaited-differs")
def a_deadline_announced_later_than_it_is(evidence):
    with _stream(evidence).changing(lambda update: update.awaited) as update:
        update.awaited[0].deadline.seconds += 1


@shows("seed-differs")
def a_seed_shown_at_the_start(evidence):
    stream = _stream(evidence)
    with stream.changing(lambda update: update.version == 1) as update:
        update.seed = evidence.logs[stream.match_id][0][1].seed


@shows("timeout-early")
def a_timeout_a_millisecond_before_its_deadline(evidence):
    entry, seat = _first_strike(evidence)
    seat.deadline_ms = entry.time.ToMilliseconds() - _outage_ms(entry) + 1


@shows("timeout-early")
def a_timeout_that_ignores_an_outage(evidence):
    entry, _ = _first_strike(evidence)
    entry.match_events.add(clock_extended={"outage": True, "duration": {"seconds": 3600}})


@shows("timeout-early")
def deadlines_that_come_sooner_than_the_tables_clock_says(evidence):
    for log in evidence.logs.values():
        LoggedMatch(log).info.clock.allowance.seconds += 3600


@shows("versions-broken")
def a_gap(evidence):
    del _stream(evidence).received[2]


@shows("versions-broken")
def a_repeated_update(evidence):
    _stream(evidence).received.insert(2, _stream(evidence).received[2])


@shows("versions-broken")
def a_reset(evidence):
    with _stream(evidence).changing(lambda update: update.version == 3) as update:
        update.reset = True


@shows("versions-broken")
def a_stream_that_stops_short(evidence):
    _stream(evidence).received.pop()


@shows("log-broken")
def a_hole_in_a_log(evidence):
    del _log(evidence)[2]


@shows("match-unfinished")
def a_match_that_never_ended(evidence):
    del _log(evidence)[5:]


@shows("match-lost")
def a_table_whose_match_is_gone(evidence):
    del evidence.logs[next(iter(evidence.records.tables.values()))]


@shows("match-unannounced")
def a_second_match_of_one_table(evidence):
    evidence.logs["second"] = _log(evidence)


@shows("export-differs")
def a_missing_export(evidence):
    del evidence.exports[next(iter(evidence.logs))]


@shows("export-unverified")
def a_move_without_its_effects_in_both_log_and_export(evidence):
    match_id = _acknowledged(evidence).match_id
    log = evidence.logs[match_id]
    index = next(index for index, (_, record) in enumerate(log) if index and record.entry.events)
    log[index][1].entry.events.pop()
    evidence.exports[match_id].entries[index].events.pop()


@shows("result-lost")
def a_result_never_scored(evidence):
    evidence.ledger.remove(evidence.results[-1])


@shows("result-repeated")
def a_result_scored_twice(evidence):
    evidence.ledger.append(copy.deepcopy(evidence.results[-1]))
    evidence.ledger[-1].position = len(evidence.ledger)


@shows("result-differs")
def other_scores_in_the_ledger(evidence):
    evidence.ledger[0].result.scores[0] += 1


@shows("places-differ")
def wrong_places_in_the_ledger(evidence):
    evidence.ledger[0].places[0] += 1


@shows("places-differ")
def a_leaver_who_wins(evidence):
    entry = next(each for each in evidence.ledger if any(ending.left_version for ending in each.result.endings))
    entry.winners[:] = [seat for seat, ending in enumerate(entry.result.endings) if ending.left_version]


@shows("decisions-miscounted")
def a_timeouts_move_credited_to_the_player(evidence):
    timeouts = (
        record.entry for log in evidence.logs.values() for _, record in log if record.entry.control.HasField("expire")
    )
    for entry in timeouts:
        entry.actor.player_id = "somebody"


@shows("result-stream-differs")
def a_result_streamed_with_other_places(evidence):
    evidence.records.results[0][1].places[0] += 1


@shows("result-stream-differs")
def a_result_streamed_twice(evidence):
    evidence.records.results.append(evidence.records.results[-1])


@shows("ratings-differ")
def a_live_rating_that_has_drifted(evidence):
    _rating(evidence, "replica 1").mu += 0.01


@shows("ratings-differ")
def a_rebuilt_rating_that_counts_a_match_twice(evidence):
    _rating(evidence, "rebuilt").match_count += 1


@shows("standings-differ")
def points_that_are_wrong_everywhere(evidence):
    for answer in evidence.standings.values():
        answer.standings[0].points += 1


@shows("standings-differ")
def a_live_rank_that_is_not_the_rebuilt_one(evidence):
    evidence.standings["replica 0"].standings[0].rank += 1


@shows("standings-refused")
def a_replica_that_refuses_to_give_standings(evidence):
    del evidence.standings["replica 1"]


@shows("ratings-refused")
def a_replica_that_refuses_to_give_ratings(evidence):
    del evidence.ratings["replica 0"]


@shows("part-missing")
def a_campaign_without_its_faults(evidence):
    evidence.records.faults.clear()


@shows("tournament-unfinished")
def a_tournament_that_never_ended(evidence):
    evidence.standings["rebuilt"].tournament.ClearField("status")


@shows("client-failed")
def an_error_that_reached_a_client(evidence):
    evidence.records.errors.append("table 1: INTERNAL")


@shows("process-crashed")
def a_process_that_ended_by_itself(evidence):
    evidence.exits_unasked.append((True, "scoring: KeyError: 'seat'"))
