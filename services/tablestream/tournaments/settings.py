"""The limits on tournaments that an operator can set."""

from pydantic import Field

from tablestream.infra.config.settings import SettingsGroup


class TournamentSettings(SettingsGroup):
    """Tournaments."""

    max_entrants: int = Field(10_000, ge=2, le=50_000, description="The most entrants in one tournament.")
    max_active_tournaments: int = Field(
        100, ge=1, le=100_000, description="The most tournaments that one organiser may have unfinished."
    )
    cached_tournaments: int = Field(
        256, ge=1, le=100_000, description="How many tournaments a replica keeps in memory."
    )
