"""Matchmaking's settings."""

from pydantic import Field

from tablestream.infra.auth.tokens import MAX_TOKEN_SECONDS
from tablestream.infra.config.settings import SettingsGroup

_YEAR = 365 * 86_400


class MatchmakingSettings(SettingsGroup):
    """Accounts, tables and the queue."""

    open_registration: bool = Field(True, description="Whether anybody may register as a player.")
    registrations_per_second: float = Field(
        0.2, gt=0, le=1e6, description="New players from one network address. An app gets `app_factor` times as many."
    )
    registration_burst: int = Field(500, ge=1, le=10**7, description="How many registrations an address may save up.")
    token_seconds: int = Field(3600, ge=1, le=MAX_TOKEN_SECONDS, description="How long a token lasts.")
    max_name_characters: int = Field(40, ge=1, le=200, description="The longest name of a player or a table.")
    changes_per_second: float = Field(
        5, gt=0, le=1e6, description="Each account's changes to itself, tables and tickets, over all replicas."
    )
    change_burst: int = Field(1000, ge=1, le=10**7, description="How many such changes an account may save up.")
    max_open_tables: int = Field(20, ge=1, le=10**6, description="Open tables that one account hosts or sits at.")
    max_live_tables: int = Field(500, ge=1, le=10**6, description="The same, with those that are being played.")
    invitations_per_second: float = Field(
        0.02, gt=0, le=1e6, description="Each host's new challenges, apart from an app's to its own users."
    )
    invitation_burst: int = Field(100, ge=1, le=10**7, description="How many challenges a host may save up.")
    max_waiting_uploads: int = Field(200, ge=1, le=10**5, description="Tables that wait with an uploaded fork, in all.")
    table_idle_seconds: float = Field(
        3600, gt=0, le=_YEAR, description="An open table expires after so long unchanged, or a turn if that is longer."
    )
    invitation_seconds: float = Field(
        86_400, gt=0, le=_YEAR, description="What counts as that turn while a table with no clock has an invitation."
    )
    max_invitations: int = Field(
        50, ge=1, le=1000, description="Challenges that may wait for a player. Their own app has as many more."
    )
    max_invitations_from_one: int = Field(3, ge=1, le=1000, description="Those of them that one host may have sent.")
    table_kept_seconds: float = Field(
        7 * 86_400,
        gt=0,
        le=_YEAR,
        description="How long a table, and its request id, is kept after it is over, or two turns if that is longer.",
    )
    start_retry_seconds: float = Field(2, gt=0, le=600, description="The pause between tries to start a full table.")
    match_check_seconds: float = Field(
        600,
        gt=0,
        le=86_400,
        description="How often the engine is asked whether a match is over, in case news was lost.",
    )
    sweep_seconds: float = Field(0.5, ge=0.01, le=60, description="How often tickets are paired and due work is done.")
    max_tickets: int = Field(50_000, ge=1, le=10**6, description="Tickets that may wait at once, in all.")
    max_tickets_per_player: int = Field(8, ge=1, le=100, description="Tickets that one player may be on at once.")
    ticket_idle_seconds: float = Field(
        30, ge=0.5, le=86_400, description="A ticket that nobody watches or reads lasts so long; a slow one, a turn."
    )
    ticket_kept_seconds: float = Field(
        3600,
        gt=0,
        le=_YEAR,
        description="How long a ticket, and its request id, is kept after it has left the queue; a slow one, a turn.",
    )
    double_tap_seconds: float = Field(
        5, ge=0, le=3600, description="For so long after a ticket is seated, the same wish returns it, not a new one."
    )
    queue_window: float = Field(2, ge=0, le=1000, description="The widest spread of ratings at a table, at first.")
    queue_window_growth: float = Field(0.25, ge=0, le=1000, description="What each second of waiting adds to that.")
    queue_bot_wait_seconds: float = Field(
        30, ge=0, le=86_400, description="How long a ticket that allows AI seats waits for players first."
    )
