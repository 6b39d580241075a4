"""Finds the deletions and bans that a restore must apply again, in what has outlasted Redis."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tablestream.api.store.v1.matchmaking_pb2 import AccountEvent, StoredAccount
from tablestream.backup.file import Backup, is_backup, reading
from tablestream.errors import PlainError
from tablestream.infra.archive import Archive
from tablestream.infra.removals import FOLDER, KEPT_SINCE, Removal
from tablestream.matchmaking.accounts.account import ACCOUNT
from tablestream.matchmaking.accounts.removals import removals_of
from tablestream.matchmaking.storage.keys import ACCOUNT_EVENTS

_BUCKET = re.compile(r"(s3|gs|az|file)://", re.IGNORECASE)
_MAX_LINE = 1000


class KnownRemovals(NamedTuple):
    """What the sources hold."""

    removals: frozenset[Removal] = frozenset()
    complete: bool = False
    """Some source can be expected to hold all that came after the backup."""

    def joined(self, other: "KnownRemovals") -> "KnownRemovals":
        """Return what two sources hold together."""
        return KnownRemovals(self.removals | other.removals, self.complete or other.complete)


async def find_removals(backup_ms: int, archive: Archive | None, sources: Sequence[str]) -> KnownRemovals:
    """Read the archive, and each source: an archive's URL or folder, a data folder, a later backup or a list."""
    known = await _in_archive(archive, backup_ms) if archive else KnownRemovals()
    for source in sources:
        known = known.joined(await _in_source(source, backup_ms))
    return known


async def _in_source(source: str, backup_ms: int) -> KnownRemovals:
    path = Path(source).expanduser().absolute()  # noqa: ASYNC240 (nothing else runs during a restore)
    if _BUCKET.match(source) or path.is_dir():
        folder = path / "archive" if (path / "tablestream.format").exists() else path
        archive = Archive(source if _BUCKET.match(source) else folder.as_uri())
        if not await archive.names(FOLDER):
            raise PlainError(f"{source} is no archive in which a server has kept its deletions and bans.")
        return await _in_archive(archive, backup_ms)
    if is_backup(path):
        with reading(path) as later:
            return KnownRemovals(frozenset(_in_backup(later)), later.ending.time_ms > backup_ms)
    return KnownRemovals(frozenset(_in_list(path)), complete=True)


async def _in_archive(archive: Archive, backup_ms: int) -> KnownRemovals:
    names, since = await archive.names(FOLDER), await archive.get(KEPT_SINCE) or b""
    removals = frozenset(filter(None, (Removal.parse(name.removeprefix(FOLDER)) for name in names)))
    return KnownRemovals(removals, since.isdigit() and int(since) // 1000 <= backup_ms)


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
