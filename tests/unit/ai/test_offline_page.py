import re
from pathlib import Path

from tablestream.ai.arena import Contest
from tablestream.ai.levels import make_bot
from tablestream.ai.selfplay import play_game
from tablestream.rules.registry import load_title

PAGE = Path(__file__).resolve().parents[3] / "docs" / "offline.md"


def test_the_pages_examples_run_as_one_program():
    program = {}
    for block in re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL):
        exec(compile(block, str(PAGE), "exec"), program)
    assert program["game"].over
    assert len(program["examples"]) == len(program["played"].moves) > 0


def test_a_simulated_game_can_be_played_again_as_the_page_says():
    title = load_title("elgrande")
    setup = title.traits.setup(2)
    again = play_game(title, setup, [make_bot("random", title)] * 2, "S/7")
    assert Contest(title.id, setup, ("random", "random"), "S").play(7).events == again.events
