"""Under a release's version of the rules, today's code offers and does exactly what that release does."""

import pytest

from tests.compatibility import released_rules
from tests.support.release import RELEASES, ask, released_source

GAMES = {
    "elgrande": [(seats, {"length": length}) for seats in range(2, 6) for length in ("full", "short")],
    "lotr": [(seats, {"sauron": "15", "preparations": on}) for seats in range(2, 6) for on in ("off", "on")] * 5,
}


@pytest.mark.parametrize("commit", RELEASES, ids=lambda commit: commit[:7])
@pytest.mark.parametrize("title", GAMES)
def test_a_game_under_released_rules_goes_step_for_step_as_in_the_release(commit, title):
    theirs = ask(released_source(commit), released_rules.__file__, [title, GAMES[title]])
    assert released_rules.play(title, GAMES[title], theirs["rules_version"])["steps"] == theirs["steps"]
