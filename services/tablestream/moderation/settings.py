"""The settings of mutes and reports."""

from pydantic import Field

from tablestream.infra.config.settings import SettingsGroup


class ModerationSettings(SettingsGroup):
    """Mutes, blocks and reports."""

    max_mutes: int = Field(200, ge=1, le=1000, description="How many players one may mute, and how many block.")
    reports_per_hour: float = Field(60, gt=0, description="Each player's reports, of which ten may be saved up.")
    max_reports_per_player: int = Field(
        100, ge=1, le=1000, description="The reports that a player may make in 31 days."
    )
    max_reports: int = Field(
        50_000, ge=1, description="The same for each app's users together, and for all players of no app."
    )
