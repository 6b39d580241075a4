"""The generator is published, so its answers are fixed. These come from openssl and sha256sum, not from the code:

printf 'deck\\0\\0\\0\\0\\0\\0\\0\\0\\x02' | openssl dgst -sha256 -mac HMAC -macopt hexkey:000102...1f
"""

from collections import Counter
from itertools import permutations
from random import Random

import pytest

from tablestream.rules import FastChance, SeededChance
from tablestream.rules.chance import seed_from_text, seed_hash

SEED = bytes(range(32))
DECK = [0x021F1510348D62AB, 0xC24EE0392F5B94E2, 0x6D4D54678FB2A861, 0x0FCDF1D4A778F2B9, 0xACC898E5B25D8583]
DIE = [0xF46C6032CE2EE19C, 0x3198F4ABB48D53B3, 0x1A384A3C37B96A49, 0x95F46CE83E0E755F, 0xBD0F4696B100D0F4]


def test_a_stream_gives_the_published_blocks():
    chance = SeededChance(SEED)
    assert [chance.below("deck", 2**64) for _ in DECK] == DECK


def test_a_roll_is_a_blocks_remainder_and_streams_do_not_move_one_another():
    chance = SeededChance(SEED)
    drawn = [(chance.below("die", 6), chance.below("deck", 52)) for _ in DIE]
    assert drawn == [(die % 6, deck % 52) for die, deck in zip(DIE, DECK, strict=True)]


def test_a_block_from_the_uneven_top_of_the_range_is_skipped():
    chance = SeededChance(SEED)
    assert chance.below("die", 2**63 + 1) == DIE[1]
    assert chance.positions == {"die": 2}


def test_a_shuffle_swaps_from_the_last_position_down():
    assert [DECK[0] % 4, DECK[1] % 3, DECK[2] % 2] == [3, 0, 1]
    assert SeededChance(SEED).shuffled("deck", "abcd") == list("cbad")


def test_a_stream_resumes_from_its_stored_position_and_a_copy_draws_apart():
    stored = {"deck": 3}
    chance = SeededChance(SEED, stored)
    copy = chance.copy()
    assert chance.below("deck", 2**64) == copy.below("deck", 2**64) == DECK[3]
    assert stored == {"deck": 3}


def test_typed_seeds_and_promises_are_plain_sha256():
    assert seed_from_text("opening night").hex() == "3dfe11d0c84a57bbf06a48915d161da4edaa84b048b48a35e561c4db4802401c"
    assert seed_hash("match-1", SEED).hex() == "08c421f55e539d18bfce4d7b0ca7f1e41a7f241512918fe899ae807f3506bbd8"


@pytest.mark.parametrize("chance", [SeededChance(SEED), FastChance(Random(1))], ids=["seeded", "fast"])
def test_every_order_is_about_equally_likely(chance):
    counts = Counter(tuple(chance.shuffled("deck", "abcd")) for _ in range(4800))
    chi_squared = sum((counts[order] - 200) ** 2 / 200 for order in permutations("abcd"))
    assert chi_squared < 49.7  # passed by 999 in 1,000 fair samples, at 23 degrees of freedom


@pytest.mark.parametrize("items", [[], ["a"]])
def test_shuffling_less_than_two_things_draws_nothing(items):
    chance = SeededChance(SEED)
    assert chance.shuffled("deck", items) == items
    assert chance.positions == {}
