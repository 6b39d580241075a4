"""What a memory keeps after gaps, undo and restores."""

import pytest

from tablestream.client import Memory, MemoryIncomplete
from tests.third_title.install import TITLE, values

Update, Snapshot = TITLE.wire.message("Update"), TITLE.wire.message("GetMatchResponse")
INFO = {"seats": [{}, {}], "options": {"rounds": "3"}}


def update(version, stake=None, happened=None, **fields):
    """A version whose one event names it, unless another `stake` is given."""
    happened = {"match_created": {"match": INFO}} if version == 1 else happened
    events = [] if happened and version > 1 else [{"stake_set": {"points": stake or version}}]
    return Update(version=version, seat=0, view={}, events=events, match_events=[happened] * bool(happened), **fields)


def fed(*updates):
    memory = Memory(TITLE)
    for each in updates:
        memory.add(each)
    return memory


def stakes(memory):
    return [event.points for event in memory.knowledge().events]


def undo(version, to):
    return update(version, happened={"move_undone": {"to_version": to}}, reset=True)


def test_undone_events_are_forgotten_however_often_moves_are_taken_back():
    assert stakes(fed(update(1), update(2), update(3), undo(4, to=2), update(5))) == [1, 2, 5]
    assert stakes(fed(update(1), update(2), update(3), undo(4, to=2), undo(5, to=1), update(6))) == [1, 6]


def test_a_repeated_update_counts_once():
    assert stakes(fed(update(1), update(2), update(2), update(1), update(3))) == [1, 2, 3]


def test_a_gap_is_never_passed_off_as_knowledge_and_history_fills_it():
    memory = fed(update(1), update(4))
    with pytest.raises(MemoryIncomplete, match="up to version 1 of 4"):
        memory.knowledge()
    memory.load(Snapshot(update=update(4), match=INFO, history=[update(2), update(3), update(4)]))
    assert stakes(memory) == [1, 2, 3, 4]


@pytest.mark.parametrize("version", [2, 4, 9])
def test_a_restore_that_may_have_lost_versions_voids_all_that_was_known(version):
    memory = fed(update(1), update(2), update(3), update(version, stake=77, epoch=5, reset=True))
    assert (memory.complete, memory.version) == (False, 0)


def test_a_restore_that_lost_nothing_keeps_it():
    assert stakes(fed(update(1), update(2), update(3, happened={"match_restored": {}}, epoch=5, reset=True))) == [1, 2]


def test_history_from_after_a_restore_is_not_joined_to_what_was_known_before():
    memory = fed(update(1), update(2))
    memory.load(Snapshot(update=update(3, epoch=5), match=INFO, history=[update(3, epoch=5)]))
    assert not memory.complete


def test_decisions_and_preferences_become_the_rules_values():
    asked = {"required": True, "question": {"whether_to_snuff": {}}, "default_index": 1}
    asked["options"] = [{"action": {"snuff": {}}}, {"action": {"pass": {}}}]
    seats = [{"asking": "ASKING_NEVER"}, {"asking": "ASKING_ALWAYS"}]
    memory = fed(update(1, decisions=[asked], awaited=[{"seat": 0, "window": True}], seats=seats))
    (decision,) = memory.decisions()
    assert (decision.options, decision.default, decision.window) == ((values.Snuff(), values.Pass()), 1, True)
    assert [asking.name for asking in memory.knowledge().asking] == ["NEVER", "ALWAYS"]
