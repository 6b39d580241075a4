"""`tablestream series`: events that recur, and leagues."""

from collections.abc import Callable

import typer

from tablestream.cli.series import members, organiser, plan, reports

app = typer.Typer(help="Run a recurring event or a league, or take part in one.")

_PANELS: dict[str, list[Callable[..., None]]] = {
    "Setting up": [plan.create, plan.edit, members.import_, members.add, members.codes],
    "Taking part": [members.join, members.leave],
    "Following": [reports.list_, reports.show, reports.members, reports.events, reports.table, reports.record],
    "Directing": [
        organiser.start,
        organiser.edit_member,
        organiser.reissue,
        organiser.remove,
        organiser.reinstate,
        organiser.add_organiser,
        organiser.remove_organiser,
        organiser.end,
    ],
}

for _panel, _commands in _PANELS.items():
    for _command in _commands:
        app.command(_command.__name__.strip("_").replace("_", "-"), rich_help_panel=_panel)(_command)
