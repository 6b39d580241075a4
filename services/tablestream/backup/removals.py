"""Finds the deletions and bans that a restore must apply again, in what has outlasted Redis."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import structlog

from tablestream.api.store.v1.matchmaking_pb2 import AccountEvent, StoredAccount
from tablestream.backup.file import Backup, is_backup, reading
from tablestream.errors import PlainError
from tablestream.infra.archive import Archive, ArchiveAway
from tablestream.infra.redis.store import Store
from tablestream.infra.removals import FOLDER, KEPT_SINCE, Removal, RemovalKind
from tablestream.matchmaking.accounts.account import ACCOUNT
from tablestream.matchmaking.accounts.removals import apply_removals, removals_of
from tablestream.matchmaking.storage.keys import ACCOUNT_EVENTS
from tablestream.matchmaking.tables.personal_data import PlayersTables
from tablestream.moderation.personal_data import ChatData
from tablestream.tournaments.series.storage.log import SeriesLog, SeriesLogs
from tablestream.tournaments.series.storage.personal_data import PlayersMemberships
from tablestream.tournaments.storage.log import TournamentLogs
from tablestream.tournaments.storage.personal_data import PlayersEntries

_CACHED_LOGS = 16
_URL = re.compile(r"(s3|gs|az|file)://", re.IGNORECASE)
_MAX_LINE = 1000
_log = structlog.get_logger()


class LaterRemovals:
    """The deletions and bans that came after a backup."""

    def __init__(self, sources: Sequence[str] = ()) -> None:
        """A source is an archive's URL or folder, a data folder, a later backup, or a list."""
        self._sources = sources
        self._found: set[Removal] = set()
        self.known = False
        """Some source can be expected to go on from where the backup ends."""
        self.applied: list[Removal] = []

    async def find(self, backup_ms: int, archive: Archive | None) -> None:
        """Read the server's archive and every source."""
        try:
            if archive is not None:
                await self._read_archive(archive, backup_ms)
        except ArchiveAway as error:
            _log.warning("the archive's deletions and bans can't be read", cause=str(error))
        for source in self._sources:
            if (other := _archive_at(source)) is None:
                self._read_file(source, backup_ms)
            elif not await self._read_archive(other, backup_ms):
                raise PlainError(f"{source} is no archive in which a server has kept its deletions and bans.")

    async def apply(self, store: Store) -> None:
        """Change the restored accounts, and erase names and words. Matchmaking frees the seats once it runs."""
        self.applied = await apply_removals(store, self._found)
        tournaments = TournamentLogs(store, _CACHED_LOGS)
        memberships = PlayersMemberships(store, SeriesLogs(store, SeriesLog, _CACHED_LOGS), tournaments)
        for holder in (PlayersTables(store), memberships, PlayersEntries(store, tournaments), ChatData(store)):
            for removal in self.applied:
                if removal.kind is RemovalKind.DELETED:
                    await holder.erase(removal.account_id)

    async def _read_archive(self, archive: Archive, backup_ms: int) -> bool:
        names = await archive.names(FOLDER)
        self._found.update(filter(None, (Removal.parse(name.removeprefix(FOLDER)) for name in names)))
        starts = (name.removeprefix(KEPT_SINCE) for name in names)
        self.known |= any(start.isdecimal() and int(start) // 1000 <= backup_ms for start in starts)
        return bool(names)

    def _read_file(self, source: str, backup_ms: int) -> None:
        if is_backup(path := Path(source).expanduser()):
            with reading(path) as later:
                self._found.update(_in_backup(later))
                self.known |= later.ending.time_ms > backup_ms
        else:
            self._found.update(_in_list(path))
            self.known = True


def _archive_at(source: str) -> Archive | None:
    if _URL.match(source):
        return Archive(source)
    if not (path := Path(source).expanduser().absolute()).is_dir():
        return None
    return Archive((path / "archive" if (path / "tablestream.format").exists() else path).as_uri())


def _in_backup(backup: Backup) -> Iterator[Removal]:
    accounts: dict[str, StoredAccount] = {}
    for piece in (piece for pieces in backup.frames() for piece in pieces):
        if found := ACCOUNT_EVENTS.fullmatch(piece.key):
            account_id = found[1].decode()
            before = ACCOUNT.blank(account_id) if piece.replaces else accounts[account_id]
            accounts[account_id] = ACCOUNT.fold(
                before, (AccountEvent.FromString(words[1]) for _, words in piece.entries)
            )
    for account in accounts.values():
        yield from removals_of(account)


def _in_list(path: Path) -> Iterator[Removal]:
    try:
        with path.open(encoding="ascii", errors="replace") as file:
            for number, line in enumerate(iter(lambda: file.readline(_MAX_LINE), ""), 1):
                if removal := Removal.parse(line.strip()):
                    yield removal
                elif line.strip():
                    raise PlainError(f"Line {number} of {path} isn't one that `admin list-removals` prints.")
    except OSError as error:
        raise PlainError(f"Can't read {path}: {error.strerror}.") from None
