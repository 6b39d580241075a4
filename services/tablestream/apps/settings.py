"""The settings of apps' feeds and webhooks."""

from pydantic import Field

from tablestream.infra.config.settings import SettingsGroup


class AppSettings(SettingsGroup):
    """Apps' feeds and webhooks."""

    app_events_kept_seconds: float = Field(
        14 * 86_400, ge=0.1, le=365 * 86_400, description="How long an event stays in its app's feed, at least."
    )
    max_app_events: int = Field(
        500_000, ge=10, le=10**8, description="How many events a feed keeps, even if older ones are within that time."
    )
    deadline_warning_share: float = Field(
        0.25, gt=0, lt=1, description="`turn.deadline_near` comes when this share of the time to a deadline is left."
    )
    app_relay_seconds: float = Field(
        0.1, ge=0.001, le=60, description="The pause between the batches in which events are moved to the feeds."
    )
