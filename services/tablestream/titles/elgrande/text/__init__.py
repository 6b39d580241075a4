"""The title's English text. This package is its `Text`."""

from tablestream.titles.elgrande.text.labels import label, prompt
from tablestream.titles.elgrande.text.narration import narrate
from tablestream.titles.elgrande.text.narrow import render_narrow
from tablestream.titles.elgrande.text.rendering import render

__all__ = ["label", "narrate", "prompt", "render", "render_narrow"]
