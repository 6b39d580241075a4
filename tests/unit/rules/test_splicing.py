"""Spliced fields read back as the library would have written them."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tablestream.api.envelope.v1.envelope_pb2 import Update
from tablestream.rules import FastChance
from tablestream.rules.memo import remembering
from tablestream.rules.registry import all_titles
from tablestream.rules.splicing import Row, bytes_field, number_field, time_field


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from([0, 1, 127, 128, 16_383, 16_384, 70_000]), st.integers(-(2**31), 2**31 - 1), st.integers(0, 2**45)
)
def test_spliced_fields_make_the_same_message(size, number, milliseconds):
    expected = Update(view=bytes(size), version=number, epoch=abs(number))
    expected.time.FromMilliseconds(milliseconds)

    spliced = bytes_field(Update.VIEW_FIELD_NUMBER)(bytes(size)) + time_field(Update.TIME_FIELD_NUMBER)(milliseconds)
    spliced += number_field(Update.VERSION_FIELD_NUMBER)(number) + number_field(Update.EPOCH_FIELD_NUMBER)(abs(number))

    assert Update.FromString(spliced) == expected


@pytest.mark.parametrize("title", all_titles(), ids=lambda title: title.id)
def test_a_view_encoded_piece_by_piece_is_the_same_view(title):
    rng, codec = Random(1), title.wire.views
    encoders, views = (codec.piecewise(), codec.successive()()), []
    for seats in (4, 2, 5):
        game, _ = title.new_game(title.traits.setup(seats), FastChance(rng))
        while not game.over:
            decision = game.required()[0]
            game.act(decision.seat, rng.choice(decision.options))
            views.append(game.view(rng.choice([decision.seat, None])))
    for view in (*views, *rng.sample(views, 100)):  # Versions can be asked for in any order.
        assert [codec.decode(encode(view)) for encode in encoders] == [view, view]


def test_a_row_encodes_only_what_has_changed_and_outlives_a_failure():
    asked = []

    def encode(value):
        asked.append(value)
        return bytes([value])

    row = Row(encode)
    assert [row.encode((1, 2, 3)), row.encode((1, 5, 3)), asked] == [b"\1\2\3", b"\1\5\3", [1, 2, 3, 5]]
    with pytest.raises(ValueError, match="range"):
        row.encode((7, 999, 3))
    assert [row.encode((1, 5, 4)), row.encode((1,)), row.encode(())] == [b"\1\5\4", b"\1", b""]


def test_a_memory_is_bounded():
    asked = []
    double = remembering(lambda value: asked.append(value) or 2 * value, size=2)
    assert [double(value) for value in (1, 2, 1, 3, 1)] == [2, 4, 2, 6, 2]
    assert asked == [1, 2, 3, 1]
