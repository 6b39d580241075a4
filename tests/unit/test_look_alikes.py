import sys

import pytest
import regex

from tablestream.infra.errors import Refusal
from tablestream.infra.fields import check_text
from tablestream.infra.look_alikes import draws_something, look_alike_key, prototypes

PERSIAN, FAMILY, HEART = "علی\u200cرضا", "👩\u200d👩\u200d👧", "❤\ufe0f"


@pytest.mark.parametrize(
    "text",
    [*"\u3164\u2800\ufe0f\u034f\u115f\u1160\uffa0\u17b4\u200b\u0301\U000e0100\U0001d159", "\u3164 \u0301\u3000\u2800"],
    ids=ascii,
)
def test_text_that_draws_nothing_is_refused(text):
    with pytest.raises(Refusal, match="must not be empty or invisible"):
        check_text("name", text, 40)


def test_no_default_ignorable_character_draws_anything_or_changes_a_key():
    ignorable = regex.findall(r"\p{DI}", "".join(map(chr, range(sys.maxunicode + 1))))
    assert len(ignorable) > 4000
    assert not draws_something("".join(ignorable))
    assert {look_alike_key(f"A{each}na") for each in ignorable} == {look_alike_key("Ana")}


@pytest.mark.parametrize("name", [PERSIAN, FAMILY, HEART, "1\ufe0f\u20e3", "क्\u200dष", "한", "⠁", ".", "Ana\u200b"])
def test_a_name_that_draws_something_keeps_its_joiners(name):
    assert check_text("name", name, 40) == name


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Ana", "Ana\u200b"),
        ("Ana", "Ana\u2800"),
        ("Ana", "\u0410n\u0430"),
        ("Ana", "\u0391na"),
        ("Ana-Li", "Ａｎａ－Ｌｉ"),
        ("Ana", "𝐀𝐧𝐚"),
        ("Ana Li", "Ana\u00a0 Li"),
        ("Ana", "A\u200ana"),
        ("Ian", "lan"),
        ("Bot 10", "Bot lO"),
        ("Tom", "Torn"),
        ("Nic", "Ni\u03f2"),
        ("José", "Jos\u0435\u0301"),
        ("José", "José\u0301"),
        ("O'Neil", "O’Neil"),
        ("\u0643ر\u064aم", "\u06a9ر\u06ccم"),
        ("カ", "力"),
        ("ｶﾞ", "ガ"),
    ],
    ids=ascii,
)
def test_look_alikes_have_one_key(one, other):
    assert look_alike_key(one) == look_alike_key(other)


def test_names_that_can_be_told_apart_have_different_keys():
    names = ["Ana", "ana", "Aña", "Anna", "Анна", "李", "王", "😀", "😁", PERSIAN, *(f"Bot {n}" for n in range(1000))]
    assert len(set(map(look_alike_key, names))) == len(names)


def test_the_whole_table_of_confusables_is_read():
    assert len(prototypes()) > 6000
    assert "\u0410\u0430".translate(prototypes()) == "Aa"
