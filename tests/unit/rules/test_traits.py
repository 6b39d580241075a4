import pytest

from tablestream.rules import BadSetup, Outcome, Setup, TableOption, Traits

TRAITS = Traits(
    cooperative=False,
    seat_counts=range(2, 5),
    options=(
        TableOption("length", "How long.", ("short", "full"), "full"),
        TableOption("teams", "Whether in teams.", ("no", "yes"), "no", min_seats={"yes": 4}),
    ),
)


def test_a_setup_fills_in_the_defaults():
    assert TRAITS.setup(2) == Setup(2, {"length": "full", "teams": "no"})
    assert TRAITS.setup(4, {"teams": "yes"}) == Setup(4, {"length": "full", "teams": "yes"})


@pytest.mark.parametrize(
    ("seats", "options", "complaint"),
    [
        (1, {}, "seats 2 to 4 players, not 1"),
        (5, {}, "seats 2 to 4 players, not 5"),
        (2, {"speed": "x"}, "no option 'speed'. This title has: length, teams"),
        (2, {"length": "Full"}, "one of short, full, not 'Full'"),
        (3, {"teams": "yes"}, "teams=yes needs at least 4 seats"),
    ],
)
def test_a_bad_setup_is_told_what_would_do(seats, options, complaint):
    with pytest.raises(BadSetup, match=complaint):
        TRAITS.setup(seats, options)


@pytest.mark.parametrize("options", [{"\x1b[2J" * 999: "x"}, {"length": "\x1b[2J" * 999}])
def test_a_refusal_repeats_little_of_the_input_and_escapes_it(options):
    with pytest.raises(BadSetup) as refusal:
        TRAITS.setup(2, options)
    assert len(str(refusal.value)) < 200
    assert str(refusal.value).isprintable()


def test_tied_seats_share_the_better_place():
    assert Outcome((7, 9, 9, -1, 7), (1, 2)).places == (3, 1, 1, 5, 3)
