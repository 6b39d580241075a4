"""What the services must agree on about a match: its seats, its settings and the format of its result."""

from collections.abc import Mapping

from tablestream.ai.levels import UnknownLevel, check_level
from tablestream.api.v1 import match_pb2
from tablestream.api.v1.players_pb2 import Player
from tablestream.infra.errors import CommonReason, invalid
from tablestream.infra.fields import DAY_MS, check_duration
from tablestream.rules import BadSetup, Traits
from tablestream.rules.registry import UnknownTitle, load_title
from tablestream.rules.title import Title

FINISHED_MATCH_FORMAT = 1
"""The format version of the `FinishedMatch` that an engine posts to scoring."""

MAX_CLOCK_MS = 30 * DAY_MS
DEFAULT_WINDOW_SECONDS = 15
_WINDOWS_A_TURN = 6
"""An unset window is this part of the allowance, if that is longer: four hours of a day."""
DEFAULT_MAX_STRIKES = 3


def known_title(title_id: str) -> Title:
    """Return the title that a request names."""
    try:
        return load_title(title_id)
    except UnknownTitle as error:
        raise CommonReason.UNKNOWN_TITLE(str(error)) from None


def known_level(level: str) -> str:
    """Return the AI level that a request names."""
    try:
        return check_level(level)
    except UnknownLevel as error:
        raise CommonReason.INVALID_SETUP(str(error)) from None


def default_window_seconds(clock: match_pb2.Clock) -> int:
    """Return the window of a clock that was given none."""
    return max(DEFAULT_WINDOW_SECONDS, clock.allowance.seconds // _WINDOWS_A_TURN)


def recorded_options(traits: Traits, options: Mapping[str, str]) -> dict[str, str]:
    """Return options as they are stored and shown: without those of later rules that are at their defaults.

    So what is set up today equals what was set up before the option existed, and an older replica can read it.
    """
    implied = {(option.name, option.default) for option in traits.options if option.since_rules_version > 1}
    return {name: value for name, value in options.items() if (name, value) not in implied}


def rules_version_needed(traits: Traits, options: Mapping[str, str]) -> int:
    """Return the oldest version of the rules that can play with these options."""
    chosen = [option for option in traits.options if options.get(option.name, option.default) != option.default]
    return max([option.since_rules_version for option in chosen], default=1)


def complete_settings(title: Title, seat_count: int, match: match_pb2.MatchInfo) -> None:
    """Check a match's options, clock, spectating and pace, and fill in their defaults."""
    try:
        options = recorded_options(title.traits, title.traits.setup(seat_count, match.options).options)
    except BadSetup as error:
        raise CommonReason.INVALID_SETUP(str(error)) from None
    match.options.clear()
    match.options.update(options)
    _complete_clock(match.clock)
    check_duration("spectating.delay", match.spectating.delay, 0, DAY_MS)
    check_duration("bot_pace", match.bot_pace, 0, 60_000)


def _complete_clock(clock: match_pb2.Clock) -> None:
    if clock.HasField("allowance"):
        check_duration("clock.allowance", clock.allowance, 100, MAX_CLOCK_MS)
    if check_duration("clock.bank", clock.bank, 0, MAX_CLOCK_MS) and not clock.HasField("allowance"):
        raise invalid("clock.bank", "needs a `clock.allowance`")
    if not clock.HasField("window"):
        clock.window.seconds = default_window_seconds(clock)
    check_duration("clock.window", clock.window, 100, MAX_CLOCK_MS)
    clock.max_strikes = clock.max_strikes or DEFAULT_MAX_STRIKES
    if not 1 <= clock.max_strikes <= 100:
        raise invalid("clock.max_strikes", "must be from 1 to 100")


def seat_of(player: Player) -> match_pb2.MatchSeat:
    """Return a player as a match's seat."""
    return match_pb2.MatchSeat(player_id=player.id, app_id=player.app_id, bot_account=player.bot_account)
