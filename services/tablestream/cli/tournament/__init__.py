"""`tablestream tournament`: an event from sign-up to winner."""

from collections.abc import Callable

import typer

from tablestream.cli.tournament import creating, demo, directing, entering, planning, showing

app = typer.Typer(help="Run a tournament, or take part in one.")

_PANELS: dict[str, list[Callable[..., None]]] = {
    "With no server": [demo.demo, planning.plan, creating.presets],
    "Setting up": [creating.create, entering.import_, entering.add, entering.codes],
    "Taking part": [entering.enter, entering.check_in, entering.withdraw],
    "Following": [showing.list_, showing.show, showing.entrants, showing.tables, showing.standings, showing.record],
    "Directing": [
        directing.start,
        directing.pause,
        directing.resume,
        directing.extend,
        directing.replay,
        directing.correct,
        directing.no_show,
        directing.disqualify,
        directing.reinstate,
        directing.finish,
        directing.cancel,
    ],
}

for _panel, _commands in _PANELS.items():
    for _command in _commands:
        app.command(_command.__name__.strip("_").replace("_", "-"), rich_help_panel=_panel)(_command)
