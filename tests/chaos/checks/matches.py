"""Checks that every table got its match, and that the logs hold just the commands that were sent."""

import hashlib
from collections import defaultdict

from tablestream.api.envelope.v1.envelope_pb2 import MatchExport
from tablestream.engine.exports.verification import Unverified, verify
from tests.chaos.registry import finds


def request_key(command):
    """Return the digest under which the log keeps a player's request id."""
    return hashlib.blake2b(f"player {command.player_id} 0 {command.request_id}".encode(), digest_size=12).digest()


@finds("match-lost", "match-unannounced", "log-broken", "match-unfinished")
def _matches(evidence, matches):
    announced = {*evidence.records.tables.values(), *(table.match_id for table in evidence.tournament_tables)}
    for match_id in announced - matches.keys():
        yield "match-lost", f"{match_id} was announced, and has no log"
    for match_id, match in matches.items():
        if match_id not in announced:
            yield "match-unannounced", f"{match_id} is the match of no table"
        numbered = [(f"{version}-0", version) for version in range(1, len(match.ids) + 1)]
        if list(zip(match.ids, (record.entry.version for record in match.records), strict=True)) != numbered:
            yield "log-broken", f"{match_id}: the log's versions don't count from 1"
        if match.result is None:
            yield "match-unfinished", f"{match_id} stands at version {len(match.ids)}"


@finds("command-repeated", "refused-command-stored", "command-lost", "command-changed", "command-invented")
def _commands(evidence, matches):
    unclaimed = defaultdict(list)
    for match_id, match in matches.items():
        for record in match.records:
            if record.entry.actor.player_id:
                unclaimed[match_id, record.request_key].append(record.entry.version)
    for command in evidence.records.commands:
        versions = unclaimed.pop((command.match_id, request_key(command)), [])
        what = f"{command.match_id}: request {command.request_id}"
        if len(versions) > 1:
            yield "command-repeated", f"{what} is in the log at {versions}"
        if command.refusal and versions:
            yield "refused-command-stored", f"{what} was refused as {command.refusal}, but is at {versions}"
        if command.version and command.version not in versions:
            yield "command-lost", f"{what} was acknowledged as {command.version}, and is at {versions or 'none'}"
        elif command.version:
            entry = matches[command.match_id].entries[command.version]
            stored = entry.actor.player_id, entry.actor.seat, entry.action
            if stored != (command.player_id, command.seat, command.action):
                yield "command-changed", f"{what} isn't what version {command.version} holds"
    for (match_id, _), versions in unclaimed.items():
        yield "command-invented", f"{match_id}: no client sent the player's move at {versions}"


@finds("export-differs", "export-unverified")
def _exports(evidence, matches):
    for match_id, match in matches.items():
        if match.result is None:
            continue
        export = evidence.exports.get(match_id)
        if export is None or list(export.entries) != list(match.entries.values()):
            yield "export-differs", f"{match_id}: the export is missing, or isn't the log"
        if export is not None:
            try:
                verify(match.title, MatchExport.FromString(export.SerializeToString()))
            except Unverified as error:
                yield "export-unverified", f"{match_id}: {error}"
