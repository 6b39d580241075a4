"""Checks a request for a ticket."""

from tablestream.api.store.v1.matchmaking_pb2 import TicketWish
from tablestream.api.v1.queue_pb2 import CreateTicketRequest
from tablestream.infra.errors import CommonReason, invalid
from tablestream.infra.eventlog.idempotency import fingerprint
from tablestream.infra.match_setup import known_title, recorded_options
from tablestream.matchmaking.errors import MatchmakingReason
from tablestream.matchmaking.identifiers import new_code
from tablestream.matchmaking.queue.clocks import CLOCK_CLASSES, DEFAULT_CLOCK_CLASS
from tablestream.rules import BadSetup, Traits


def wish_of(request: CreateTicketRequest) -> TicketWish:
    """Return what a ticket asks for, with its defaults."""
    title, named = known_title(request.title), 1 + len(request.party_player_ids)
    traits = title.traits
    party_size = request.party_size or named
    if not named <= party_size <= traits.seat_counts[-1]:
        raise invalid("party_size", f"must hold all who are named, and be from 1 to {traits.seat_counts[-1]}")
    if request.clock_class and request.clock_class not in CLOCK_CLASSES:
        raise invalid("clock_class", f"must be one of {', '.join(CLOCK_CLASSES)}")
    if request.rated and (party_size > 1 or traits.cooperative):
        raise MatchmakingReason.CANNOT_BE_RATED()
    try:
        seat_counts = sorted(set(request.seat_counts)) or _possible_sizes(traits, request, party_size)
        setups = [traits.setup(size, request.options) for size in seat_counts]
    except BadSetup as error:
        raise CommonReason.INVALID_SETUP(str(error)) from None
    if seat_counts[0] < party_size:
        raise invalid("seat_counts", "must each have room for the party")
    return TicketWish(
        title=title.id,
        seat_counts=seat_counts,
        clock_class=request.clock_class or DEFAULT_CLOCK_CLASS,
        rated=request.rated,
        allow_bots=request.allow_bots,
        options=recorded_options(traits, setups[0].options),
        party_size=party_size,
        party_code=new_code() if party_size > named else "",
        fingerprint=fingerprint(request),
    )


def pool_of(wish: TicketWish) -> tuple[object, ...]:
    """Return the key that tickets must have in common to share a table."""
    return wish.title, wish.clock_class, wish.rated, *sorted(wish.options.items())


def is_slow(wish: TicketWish) -> bool:
    """Return whether a ticket asks for a match that is played over days, and not at one sitting."""
    return CLOCK_CLASSES[wish.clock_class].slow


def same_wish(one: TicketWish, other: TicketWish) -> bool:
    """Return whether two tickets ask for the same."""
    first, second = ((pool_of(w), list(w.seat_counts), w.allow_bots, w.party_size) for w in (one, other))
    return first == second


def _possible_sizes(traits: Traits, request: CreateTicketRequest, party_size: int) -> list[int]:
    chosen = traits.setup(traits.seat_counts[-1], request.options).options
    fewest = max([party_size, *(option.min_seats.get(chosen[option.name], 0) for option in traits.options)])
    return [size for size in traits.seat_counts if size >= fewest]
