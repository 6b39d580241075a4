"""Spliced fields read back as the library would have written them."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tablestream.api.envelope.v1.envelope_pb2 import Update
from tablestream.engine.splicing import field, number_field, time_field
from tablestream.rules import FastChance
from tablestream.rules.registry import all_titles


@settings(derandomize=True, deadline=None, database=None)
@given(st.sampled_from([0, 1, 127, 128, 16_383, 16_384, 70_000]), st.integers(0, 2**31 - 1), st.integers(0, 2**45))
def test_spliced_fields_make_the_same_message(size, number, milliseconds):
    expected = Update(view=bytes(size), version=number, epoch=number)
    expected.time.FromMilliseconds(milliseconds)

    spliced = field(Update.VIEW_FIELD_NUMBER, bytes(size)) + time_field(Update.TIME_FIELD_NUMBER, milliseconds)
    spliced += number_field(Update.VERSION_FIELD_NUMBER, number) + number_field(Update.EPOCH_FIELD_NUMBER, number)

    assert Update.FromString(spliced) == expected


@pytest.mark.parametrize("title", all_titles(), ids=lambda title: title.id)
def test_a_view_encoded_piece_by_piece_is_the_same_view(title):
    rng, encode = Random(1), title.wire.views.piecewise()
    game, _ = title.new_game(title.traits.setup(4), FastChance(rng))
    while not game.over:
        decision = game.required()[0]
        game.act(decision.seat, rng.choice(decision.options))
        assert title.wire.views.decode(encode(view := game.view(decision.seat))) == view
