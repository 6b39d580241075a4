"""A finished match's records as one compressed value, which is what Redis, and later the archive, keeps of them."""

import lzma

from tablestream.api.store.v1.match_log_pb2 import MatchArchive
from tablestream.engine.domain.records import LogEntry
from tablestream.infra.errors import check_format

ARCHIVE_FORMAT = 1

PACKED = b"z"
"""The field that holds it, in the one entry of a compacted log."""
TOO_NEW = lzma.compress(MatchArchive(format_version=2).SerializeToString(), lzma.FORMAT_ALONE, preset=0)
"""Stands in that field once the match is in the archive, so that release 0.1.0 says that it must be upgraded."""

_XZ = [{"id": lzma.FILTER_LZMA2, "preset": 6, "dict_size": 1 << 20, "pb": 0}]


def pack(entries: list[LogEntry], keep_requests: bool) -> bytes:
    """Compress a log. Request ids are random, and would double its size."""
    archive = MatchArchive(format_version=ARCHIVE_FORMAT, records=[entry.record for entry in entries])
    for record in () if keep_requests else archive.records[1:]:  # The first one's keeps `CreateMatch` idempotent.
        record.request_key = record.request_content = b""
    return lzma.compress(archive.SerializeToString(), filters=_XZ)


def unpack(packed: bytes, tag: bytes) -> list[LogEntry]:
    """Return the log. Only its last entry has a tag."""
    archive = MatchArchive.FromString(lzma.decompress(packed))
    check_format("This match", archive.format_version, ARCHIVE_FORMAT)
    return [*(LogEntry(b"", record) for record in archive.records[:-1]), LogEntry(tag, archive.records[-1])]
