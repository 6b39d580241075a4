"""Compiles the C trainer, and puts questions to it through probe.c."""

import json
import shutil
import subprocess
from array import array
from contextlib import contextmanager
from ctypes import Structure, c_int8, c_int32, c_uint64, sizeof
from itertools import product
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase, digits

from tablestream.titles.lotr.boards import BOARDS
from tablestream.titles.lotr.pieces import Tile, Token
from tablestream.titles.lotr.tactics.weights import SCALE
from tests.support.prerequisites import missing

SOURCE = Path(__file__).resolve().parents[4] / "scripts" / "lotr_trainer"
SCENARIOS = list(BOARDS)
NETWORKS = [(scenario, with_people) for with_people in (False, True) for scenario in SCENARIOS]
_PAIRS = array(
    "H", "".join(map("".join, product(ascii_uppercase + ascii_lowercase + digits + "+/", repeat=2))).encode()
)
_WEIGHTS = {pair: array("f", [(stored - 2048) / SCALE]).tobytes() for stored, pair in enumerate(_PAIRS)}
_SINGLE = "seats me stage phase active bearer sauron events due ring_used foreseen gandalf hard people"
_BY_SEAT = "alive position size shields rolls owes"


class Hand(Structure):
    _fields_ = (("count", c_int8), ("cards", c_int8 * 39))


class Outlook(Structure):
    _fields_ = (
        ("held", c_uint64),
        ("unclaimed", c_uint64),
        *((name, c_int8) for name in _SINGLE.split()),
        *((name, c_int8 * 5) for name in _BY_SEAT.split()),
        ("tokens", c_int8 * 3 * 5),
        ("markers", c_int8 * 5),
        ("tiles", c_int8 * 10),
        ("hand", Hand),
    )


class Request(Structure):
    _fields_ = (
        ("outlook", Outlook),
        ("hands", Hand * 5),
        ("tiles", c_int8 * 23),
        *((name, c_int8) for name in ("tiles_left", "deck_card", "face", "aid_pauses")),
        ("seed", c_int32),
    )


def build(source, folder, *flags):
    """Compile a program, with warnings as errors."""
    if shutil.which("cc") is None:
        missing("a C compiler named cc")
    program = folder / source.stem
    command = ["cc", "-Wall", "-Wextra", "-Werror", *flags, "-I", SOURCE, source, "-o", program, "-lm"]
    compiled = subprocess.run(command, capture_output=True, text=True)
    assert compiled.returncode == 0, compiled.stderr
    return program


def unrounded(tables):
    """Return weights in the form in which the trainer saves and resumes them."""
    text = "".join(rows for scenario in tables.values() for rows in scenario.values()).replace(" ", "")
    return b"".join(map(_WEIGHTS.__getitem__, array("H", text.encode())))


@contextmanager
def probing(folder, tables):
    """Yield a function that takes a letter of probe.c's `main` and a request's fields, and returns the answer."""
    # An index out of bounds, or the like, stops the probe.
    traps = ("-fsanitize=undefined", "-fsanitize-undefined-trap-on-error")
    program, weights = build(Path(__file__).with_name("probe.c"), folder, *traps), folder / "weights.bin"
    weights.write_bytes(unrounded(tables))

    def ask(question, **fields):
        probe.stdin.write(question.encode() + bytes(Request(**fields)))
        probe.stdin.flush()
        line = probe.stdout.readline()
        assert line.endswith(b"\n"), f"The probe ended with {probe.wait()}."
        answer = json.loads(line)
        assert answer.pop("request_size") == sizeof(Request)
        return answer

    with subprocess.Popen([program, weights], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as probe:
        try:
            yield ask
        finally:
            probe.kill()


def in_c(outlook):
    """Return one of the product's outlooks as the trainer's."""
    seats = range(len(outlook.positions))
    return Outlook(
        held=_bits(outlook.in_hands),
        unclaimed=_bits(outlook.unclaimed),
        seats=len(seats),
        me=outlook.me,
        stage=SCENARIOS.index(outlook.scenario),
        phase=outlook.phase,
        active=outlook.active,
        bearer=outlook.bearer,
        sauron=outlook.sauron,
        events=outlook.events_passed,
        due=outlook.event_due,
        ring_used=outlook.ring_used,
        foreseen=outlook.foreseen,
        gandalf=_bits(outlook.gandalf_cards),
        hard=outlook.hard,
        people=_bits(outlook.people),
        alive=tuple(seat in outlook.living for seat in seats),
        position=tuple(outlook.positions),
        size=tuple(outlook.hand_sizes),
        shields=tuple(outlook.shields),
        rolls=tuple(outlook.rolls),
        owes=tuple(outlook.debts),
        tokens=tuple(tuple(map(tokens.count, Token)) for tokens in outlook.tokens),
        markers=tuple(outlook.markers.get(line, 0) for line in range(5)),
        tiles=(0, *map(outlook.tiles.count, Tile)),
        hand=Hand(len(outlook.hand), outlook.hand),
    )


def public_part(outlook):
    """Return what a C outlook says of the table and of the living hobbits, in a form that compares readably."""
    living = [seat for seat in range(outlook.seats) if outlook.alive[seat]]
    return {
        **{name: getattr(outlook, name) for name in _SINGLE.split() if name != "me"},
        **{name: {seat: getattr(outlook, name)[seat] for seat in living} for name in _BY_SEAT.split()},
        **{name: [card for card in range(64) if getattr(outlook, name) >> card & 1] for name in ("held", "unclaimed")},
        "tokens": {seat: list(outlook.tokens[seat]) for seat in living},
        "markers": list(outlook.markers),
        "tiles": list(outlook.tiles),
    }


def _bits(members):
    return sum(1 << member for member in members)
