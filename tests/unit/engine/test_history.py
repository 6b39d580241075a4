"""Which events of a log still stand."""

from types import SimpleNamespace

from tablestream.api.envelope.v1.envelope_pb2 import Entry
from tablestream.engine.storage.history import standing_events


def undo(version, to_version):
    return Entry(version=version, match_events=[{"move_undone": {"to_version": to_version}}])


def test_moves_that_were_taken_back_are_left_out():
    one, two, three, six = (Entry(version=version, events=[b"%d" % version]) for version in (1, 2, 3, 6))
    assert standing_events(int, [one, two, three, undo(4, 2)]) == [1, 2]
    assert standing_events(int, [one, two, three, undo(4, 2), undo(5, 1), six]) == [1, 6]


def test_an_undo_doesnt_go_through_the_whole_log_which_an_upload_could_make_take_minutes():
    looked_at = []

    class Early(SimpleNamespace):
        @property
        def version(self):
            looked_at.append(self)
            return 1

    undos = [undo(version, version - 1) for version in range(2, 102)]
    standing_events(int, [*(Early(events=[], match_events=[]) for _ in range(100)), *undos])
    assert len(looked_at) <= len(undos)
