"""The names of tournaments' keys. All share one slot, so that a log and its indexes change together."""

from tablestream.infra.redis import published
from tablestream.infra.redis.key_patterns import KeyPatterns
from tablestream.infra.redis.store import Store

_TAG = "tournaments"

BACKUP_KEYS = KeyPatterns(transient=(r"\{tournaments\}:leases$",))


def log(store: Store, tournament_id: str) -> str:
    """A stream of `TournamentEntry`, whose ids are the versions. The only lasting record."""
    return store.key(_TAG, "log", tournament_id)


def lists(store: Store) -> str:
    """A sorted set of `LIST AGE ID`, read in lexical order."""
    return store.key(_TAG, "lists")


def news(store: Store) -> str:
    """A sharded channel of `TOURNAMENT PLAYER...`: a tournament has changed, and these players are new to it.

    It has the name of the lists, from which the scripts that publish on it take it.
    """
    return lists(store)


def relisting(store: Store) -> str:
    """Exists from the start of a rebuild to its end, while the lists lack some tournaments."""
    return store.key(_TAG, "relisting")


def due(store: Store) -> str:
    """A sorted set of tournaments, by when a scheduler is next to look at them."""
    return store.key(_TAG, "due")


def leases(store: Store) -> str:
    """A hash of which scheduler is working on a tournament, and until when."""
    return store.key(_TAG, "leases")


def outages(store: Store, title_id: str) -> str:
    """A short list of `START END`, the latest times at which a title wasn't served, after its last heartbeat."""
    return store.key(_TAG, "outages", title_id)


def app_outbox(store: Store) -> str:
    """Where events for apps are posted."""
    return published.app_outbox(store, _TAG)


def results_position(store: Store) -> str:
    """How far scoring's results have been taken in."""
    return store.key(_TAG, "results")
