"""Lord of the Rings, as the platform finds it."""

from pathlib import Path

from tablestream.rules.title import Title
from tablestream.titles.lotr import labels, narration, rendering
from tablestream.titles.lotr.catalogue import CATALOGUE
from tablestream.titles.lotr.game import TRAITS, LotrGame
from tablestream.titles.lotr.presets import PRESETS
from tablestream.titles.lotr.tactics.advice import LotrTactics
from tablestream.titles.lotr.wire import WIRE


class _English:
    label = staticmethod(labels.label)
    prompt = staticmethod(labels.prompt)
    narrate = staticmethod(narration.narrate)
    render = staticmethod(rendering.render)


TITLE = Title(
    id="lotr",
    name="Lord of the Rings",
    rules_version=1,
    traits=TRAITS,
    game=LotrGame,
    wire=WIRE,
    text=_English(),
    catalogue=CATALOGUE,
    tactics=LotrTactics(),
    tournament_presets=PRESETS,
    web_folder=Path(__file__).with_name("web"),
)
