"""`tablestream tournament`: an event from sign-up to winner."""

from collections.abc import Callable

import typer

from tablestream.cli.tournament import create, demo, edit, floor, organiser, plan, registration, reports, roll

app = typer.Typer(help="Run a tournament, or take part in one.")

_PANELS: dict[str, list[Callable[..., None]]] = {
    "With no server": [demo.demo, plan.plan, create.presets],
    "Setting up": [create.create, edit.edit, roll.organisers],
    "Entrants": [
        *(registration.import_, registration.add, registration.codes),
        *(roll.new_code, roll.approve, roll.reject, roll.keep_apart),
    ],
    "Taking part": [registration.enter, registration.check_in, floor.call, registration.withdraw],
    "Following": [
        *(reports.list_, reports.show, reports.entrants, reports.tables),
        *(reports.standings, reports.export, reports.record),
    ],
    "Directing": [
        floor.overview,
        floor.answer,
        floor.announce,
        organiser.start,
        organiser.pause,
        organiser.resume,
        organiser.extend,
        organiser.replay,
        organiser.correct,
        organiser.no_show,
        organiser.penalise,
        organiser.disqualify,
        organiser.reinstate,
        organiser.finish,
        organiser.cancel,
    ],
}

for _panel, _commands in _PANELS.items():
    for _command in _commands:
        app.command(_command.__name__.strip("_").replace("_", "-"), rich_help_panel=_panel)(_command)
