"""The title's English text. This package is its `Text`."""

from tablestream.titles.lotr.text.labels import label, prompt
from tablestream.titles.lotr.text.narration import narrate
from tablestream.titles.lotr.text.narrow import render_narrow
from tablestream.titles.lotr.text.rendering import render

__all__ = ["label", "narrate", "prompt", "render", "render_narrow"]
