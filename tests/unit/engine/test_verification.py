"""`verify` accepts true exports, and names the first wrong version of a false one."""

import json
import subprocess
import sys

import pytest

from tablestream.ai.levels import make_bot
from tablestream.ai.selfplay import play_game
from tablestream.api.v1.match_pb2 import MatchInfo
from tablestream.engine.exports.files import read_export, typed_export, untyped_export, write_export
from tablestream.engine.exports.offline import OfflineMatch
from tablestream.engine.exports.verification import Falsified, OtherRules, verify
from tablestream.errors import PlainError
from tablestream.rules.registry import load_title

TITLE = load_title("elgrande")


@pytest.fixture(scope="module")
def true_export():
    played = play_game(TITLE, TITLE.traits.setup(3), [make_bot("random", TITLE)] * 3, "verify")
    match = OfflineMatch(TITLE, MatchInfo(id="m", seats=[{"player_id": f"p{n}"} for n in range(3)]), played.seed, 0)
    match.play(played.moves)
    return match.export()


@pytest.fixture
def export(true_export):
    return typed_export(TITLE, true_export)


def first_event(export, kind):
    return next((e.version, getattr(event, kind)) for e in export.entries for event in e.events if event.HasField(kind))


def another_seed(export):
    export.seed = bytes(32)
    return 1


def a_stacked_deck(export):
    version, shuffle = first_event(export, "stack_shuffled")
    shuffle.cards.reverse()
    return version


def other_players(export):
    export.match.seats[0].player_id = "impostor"
    return 1


def an_extra_point(export):
    version, scoring = first_event(export, "area_scored")
    scoring.points[0] += 1
    return version


def an_illegal_move(export):
    export.entries[2].action.CopyFrom(export.entries[1].action)
    return 3


def a_move_out_of_turn(export):
    export.entries[1].actor.seat = (export.entries[1].actor.seat + 1) % 3
    return 2


def a_seat_that_isnt_there(export):
    export.entries[1].actor.seat = -1
    return 2


def a_timeout_that_chose(export):
    entry = next(entry for entry in export.entries if entry.action.HasField("place_caballero"))
    entry.control.expire.SetInParent()
    return entry.version


def a_choice_shown_as_a_timeout(export):
    entry = next(entry for entry in export.entries if entry.action.HasField("place_caballero"))
    entry.match_events.add(timed_out={"seat": entry.actor.seat})
    return entry.version


def rules_that_never_were(export):
    version = an_extra_point(export)
    export.entries[version - 1].rules_version = 0
    return version


def a_missing_entry(export):
    del export.entries[40]
    return 41


def a_missing_end(export):
    del export.entries[-1]
    return len(export.entries) + 1


def another_agenda(export):
    del export.entries[9].agenda[0]
    return 10


def a_skipped_random_number(export):
    export.entries[0].streams[0].position += 1
    return 1


def another_result(export):
    export.result.scores[0] += 1
    return len(export.entries)


def other_winners_throughout(export):
    for result in (export.result, export.entries[-1].match_events[0].match_ended.result):
        result.winners[:] = [0, 1, 2]
    return len(export.entries)


def an_undo_that_wasnt_allowed(export):
    export.entries[5].match_events.add(move_undone={"seat": 0, "to_version": 4})
    return 6


FORGERIES = [
    another_seed,
    a_stacked_deck,
    other_players,
    an_extra_point,
    an_illegal_move,
    a_move_out_of_turn,
    a_seat_that_isnt_there,
    a_timeout_that_chose,
    a_choice_shown_as_a_timeout,
    rules_that_never_were,
    a_missing_entry,
    a_missing_end,
    another_agenda,
    a_skipped_random_number,
    another_result,
    other_winners_throughout,
    an_undo_that_wasnt_allowed,
]


@pytest.mark.parametrize("forge", FORGERIES)
def test_a_forgery_is_caught_at_its_version(export, forge):
    version = forge(export)
    with pytest.raises(Falsified, match=f"^Version {version} is wrong") as raised:
        verify(TITLE, untyped_export(export))
    assert raised.value.version == version


def test_a_fork_from_a_start_that_breaks_the_rules_later_is_false_and_no_crash():
    title = load_title("lotr")
    played = play_game(title, title.traits.setup(3), [make_bot("random", title)] * 3, "verify")
    match = OfflineMatch(title, MatchInfo(id="m", seats=[{"player_id": "p"}] * 3, fork={"version": 1}), played.seed, 0)
    match.play(played.moves)
    export = match.export()
    draws = next(entry for entry in export.entries[1:] if entry.streams)
    export.entries[0].streams.add(purpose=draws.streams[0].purpose, position=-1)

    with pytest.raises(Falsified, match=f"^Version {draws.version} is wrong"):
        verify(title, export)


def test_a_forgery_that_names_older_rules_which_we_still_play_is_called_false(export):
    version = an_extra_point(export)
    export.entries[version - 1].rules_version = 1

    with pytest.raises(Falsified, match=f"^Version {version} is wrong"):
        verify(TITLE, untyped_export(export))


def test_an_option_that_is_newer_than_the_rules_is_impossible():
    title = load_title("lotr")
    info = MatchInfo(id="m", seats=[{"player_id": "p"}] * 2, options={"rules": "strict"}, rules_version=1)

    with pytest.raises(Falsified, match="newer than its rules"):
        verify(title, OfflineMatch(title, info, bytes(32), 0).export())


def test_other_rules_matter_only_where_they_differ(export):
    for entry in export.entries:
        entry.rules_version += 1
    assert verify(TITLE, untyped_export(export)).versions == len(export.entries)

    version = an_extra_point(export)

    with pytest.raises(OtherRules, match=f"^Version {version} can't be checked"):
        verify(TITLE, untyped_export(export))


@pytest.mark.parametrize(("forged", "rules", "code"), [(False, 0, 0), (True, 0, 1), (True, 1, 3)])
def test_the_command_tells_true_false_and_other_rules_apart_by_its_exit_code(export, tmp_path, forged, rules, code):
    version = an_extra_point(export) if forged else 1
    export.entries[version - 1].rules_version += rules
    command = [sys.executable, "-m", "tablestream", "verify", write_export(export, tmp_path)]

    done = subprocess.run(command, capture_output=True, text=True)

    assert done.returncode == code
    assert done.stderr.startswith(f"Version {version} ") if forged else done.stdout.startswith("Verified")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_export_is_read_as_a_grpc_tool_or_windows_saves_it(export, tmp_path, encoding):
    path = write_export(export, tmp_path)
    path.write_text(json.dumps({"export": json.loads(path.read_text())}), encoding)
    assert read_export(path) == (TITLE, export)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "isn't JSON"),
        ('{"formatVersion": 1, "match": {"ti', "cut short"),
        ("[]", "is no export"),
        ('{"formatVersion": 1}', "is no export"),
        ('{"formatVersion": 2, "match": {"title": "elgrande"}}', "format version 2.*Upgrade"),
        ('{"formatVersion": 1, "match": {"title": "chess"}}', "no title 'chess'"),
        ('{"formatVersion": 1, "match": {"title": "elgrande"}, "entries": 3}', "damaged"),
    ],
)
def test_a_file_that_is_no_export_gets_its_cause_named(tmp_path, text, cause):
    (path := tmp_path / "file.json").write_text(text)
    with pytest.raises(PlainError, match=cause):
        read_export(path)
