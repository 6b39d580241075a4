"""El Grande's words in English."""

from tablestream.titles.elgrande.text.decisions import label, prompt
from tablestream.titles.elgrande.text.log import narrate
from tablestream.titles.elgrande.text.screen import render

__all__ = ["label", "narrate", "prompt", "render"]
