"""Ways to spoil good evidence, each with the violation that the checker must then find."""

import copy

PLANTS = []


def shows(kind):
    return lambda plant: PLANTS.append((kind, plant)) or plant


def _acknowledged(evidence):
    return next(command for command in evidence.records.commands if command.version)


def _record_of(evidence, command):
    return evidence.logs[command.match_id][command.version - 1][1]


def _stream(evidence):
    return next(iter(evidence.records.updates.values()))


def _log(evidence):
    return next(iter(evidence.logs.values()))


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
    next(update for update in _stream(evidence) if update.events).events.pop()


@shows("update-not-in-log")
def an_update_of_another_history(evidence):
    _stream(evidence)[1].time.seconds += 1


@shows("update-not-in-log")
def an_update_with_another_result(evidence):
    _stream(evidence)[-1].result.scores[0] += 1


@shows("update-not-in-log")
def an_update_with_another_seats_secrets(evidence):
    updates = evidence.records.updates
    for match_id, seat in list(updates):
        if seat == 1:
            updates[match_id, None] = updates[match_id, seat]


@shows("versions-broken")
def a_gap(evidence):
    del _stream(evidence)[2]


@shows("versions-broken")
def a_repeated_update(evidence):
    _stream(evidence).insert(2, _stream(evidence)[2])


@shows("versions-broken")
def a_reset(evidence):
    _stream(evidence)[2].reset = True


@shows("versions-broken")
def a_stream_that_stops_short(evidence):
    _stream(evidence).pop()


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
    match_id, log = next(iter(evidence.logs.items()))
    index = next(index for index, (_, record) in enumerate(log) if index and record.entry.events)
    log[index][1].entry.events.pop()
    evidence.exports[match_id].entries[index].events.pop()


@shows("result-lost")
def a_result_never_scored(evidence):
    evidence.ledger.pop()


@shows("result-repeated")
def a_result_scored_twice(evidence):
    evidence.ledger.append(copy.deepcopy(evidence.ledger[-1]))
    evidence.ledger[-1].position += 1


@shows("result-differs")
def other_scores_in_the_ledger(evidence):
    evidence.ledger[0].result.scores[0] += 1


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


@shows("tournament-unfinished")
def a_tournament_that_never_ended(evidence):
    evidence.standings["rebuilt"].tournament.ClearField("status")


@shows("client-failed")
def an_error_that_reached_a_client(evidence):
    evidence.records.errors.append("table 1: INTERNAL")


@shows("process-crashed")
def a_process_that_ended_by_itself(evidence):
    evidence.exits_unasked.append((True, "scoring: KeyError: 'seat'"))
