"""Run on any release's code: plays seeded games at random, and prints a checksum of every step of each."""

import json
import sys
from dataclasses import replace
from random import Random
from zlib import crc32

from tablestream.rules import Asking, SeededChance
from tablestream.rules.chance import seed_from_text
from tablestream.rules.registry import load_title


def steps(title, seats, options, rules_version, seed):
    setup, rng, wire = title.traits.setup(seats, options), Random(seed), title.wire
    if rules_version:
        setup = replace(setup, rules_version=rules_version)
    game, events = title.new_game(setup, SeededChance(seed_from_text(seed)))
    if rng.random() < 0.5:
        game.asking = tuple(Asking(rng.randint(1, 3)) for _ in range(seats))
    while True:
        shown = [*map(wire.events.encode, events), *map(wire.frames.encode, game.agenda)]
        if game.over:
            yield crc32(b"|".join(shown))
            return
        decisions = [decision for seat in range(seats) for decision in game.decisions(seat)]
        for decision in decisions:
            shown += (b"%d %d" % (decision.seat, decision.default), wire.questions.encode(decision.question))
            shown += map(wire.actions.encode, decision.options)
        yield crc32(b"|".join(shown))
        decision = rng.choice(decisions if rng.random() < 0.05 else game.required())
        events = game.act(decision.seat, rng.choice(decision.options))


def play(title_id, games, rules_version=None):
    title = load_title(title_id)
    return {
        "rules_version": title.rules_version,
        "steps": [
            list(steps(title, seats, options, rules_version, str(n))) for n, (seats, options) in enumerate(games)
        ],
    }


if __name__ == "__main__":
    print(json.dumps(play(*json.load(sys.stdin))))
