"""Keeps the modules and names of earlier releases importable, with a `DeprecationWarning` that gives the new name."""

import warnings
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

_ROOT = "tablestream."

# Old, then new. A row is a module that is gone, whose names follow it, or one `module:name`.
# When something moves again, change its row's right side too.
RENAMED: dict[str, str] = {
    "cli.admin": "cli.commands.admin",
    "cli.backup": "cli.commands.backup",
    "cli.bench": "cli.commands.bench",
    "cli.bootstrap": "runtime.bootstrap",
    "cli.demo": "cli.commands.demo",
    "cli.find": "cli.commands.find",
    "cli.leaderboard": "cli.commands.leaderboard",
    "cli.operator": "runtime.operator",
    "cli.play": "cli.commands.play",
    "cli.replay": "cli.commands.replay",
    "cli.serve": "cli.commands.serve",
    "cli.settings_check": "runtime.settings_check",
    "cli.signals": "runtime.signals",
    "cli.simulate": "cli.commands.simulate",
    "cli.table_options": "cli.options",
    "cli.tournament.access": "cli.tournament.lookup",
    "cli.tournament.access:Event": "cli.tournament.lookup:TournamentHandle",
    "cli.tournament.access:MOST": "cli.paging:MAX_ITEMS",
    "cli.tournament.creating": "cli.tournament.create",
    "cli.tournament.directing": "cli.tournament.organiser",
    "cli.tournament.entering": "cli.tournament.registration",
    "cli.tournament.planning": "cli.tournament.plan",
    "cli.tournament.showing": "cli.tournament.reports",
    "cli.tournament.values": "cli.tournament.parsing",
    "cli.tournament.values:moment": "cli.tournament.parsing:timestamp",
    "cli.tournament.wording": "cli.tournament.formatting",
    "cli.tournament.wording:AsCsv": "cli.options:AsCsv",
    "cli.tournament.wording:AsJson": "cli.options:AsJson",
    "cli.tournament.wording:count": "cli.output:plural",
    "cli.tournament.wording:how_long": "cli.tournament.formatting:duration",
    "cli.tournament.wording:one_format": "cli.output:one_format",
    "cli.tournament.wording:print_json": "cli.output:print_json",
    "cli.tournament.wording:say": "cli.output:say",
    "cli.tournament.wording:when": "cli.tournament.formatting:local_time",
    "cli.up": "cli.commands.up",
    "cli.verify": "cli.commands.verify",
    "cli.watch": "cli.commands.watch",
    "cli.worker": "cli.commands.worker",
    "client.retries:Patience": "client.retries:Backoff",
    "client.retries:STALE_TOKEN": "infra.errors:STALE_TOKEN",
    "client.retries:TURNED_AWAY": "infra.errors:TURNED_AWAY",
    "client.transport:Outbox": "client.transport:SendBuffer",
    "engine.access": "engine.domain.access",
    "engine.cache": "engine.application.cache",
    "engine.cache:Loan": "engine.application.cache:CacheHandle",
    "engine.cache:Matches": "engine.application.cache:MatchCache",
    "engine.controls": "engine.domain.controls",
    "engine.creation": "engine.application.creation",
    "engine.creation:Creator": "engine.application.creation:MatchCreator",
    "engine.decisions": "engine.domain.decisions",
    "engine.dispatcher": "engine.application.dispatcher",
    "engine.draft": "engine.domain.pending",
    "engine.draft:Draft": "engine.domain.pending:PendingVersion",
    "engine.due_work": "engine.domain.due_work",
    "engine.encoding": "engine.domain.encoding",
    "engine.errors": "engine.domain.errors",
    "engine.errors:Engine": "engine.domain.errors:EngineReason",
    "engine.exports:EXPORT_FORMAT": "engine.exports.files:EXPORT_FORMAT",
    "engine.exports:MAX_FILE_BYTES": "engine.exports.files:MAX_FILE_BYTES",
    "engine.exports:build_export": "engine.exports.files:build_export",
    "engine.exports:read_export": "engine.exports.files:read_export",
    "engine.exports:typed_export": "engine.exports.files:typed_export",
    "engine.exports:untyped_export": "engine.exports.files:untyped_export",
    "engine.exports:write_export": "engine.exports.files:write_export",
    "engine.feed": "engine.streaming.feed",
    "engine.heartbeat": "engine.storage.heartbeat",
    "engine.hints": "engine.application.hints",
    "engine.history": "engine.storage.history",
    "engine.host": "engine.application.match_service",
    "engine.host:Host": "engine.application.match_service:MatchService",
    "engine.keys": "engine.storage.keys",
    "engine.live": "engine.application.live",
    "engine.log": "engine.storage.log",
    "engine.log:Stored": "engine.domain.records:LogEntry",
    "engine.metrics": "engine.application.metrics",
    "engine.offline": "engine.exports.offline",
    "engine.outbox": "engine.streaming.send_buffer",
    "engine.outbox:Outbox": "engine.streaming.send_buffer:SendBuffer",
    "engine.play": "engine.transport.play",
    "engine.reading": "engine.application.queries",
    "engine.reading:Reader": "engine.application.queries:MatchQueries",
    "engine.records": "engine.domain.records",
    "engine.referee": "engine.application.commands",
    "engine.referee:ATTEMPTS": "infra.eventlog.conflicts:ATTEMPTS",
    "engine.referee:Referee": "engine.application.commands:CommandHandler",
    "engine.referee:receipt_for": "engine.domain.commands:receipt_for",
    "engine.restoration": "engine.application.restoration",
    "engine.seats": "engine.domain.seats",
    "engine.servicer": "engine.transport.servicer",
    "engine.state": "engine.domain.state",
    "engine.talk": "engine.application.chat",
    "engine.talk:Talk": "engine.application.chat:Chat",
    "engine.updates": "engine.streaming.updates",
    "engine.updates:Shape": "engine.streaming.updates:UpdateOptions",
    "engine.verification": "engine.exports.verification",
    "infra.addresses": "infra.auth.addresses",
    "infra.cancellation": "infra.redis.cancellation",
    "infra.embedded": "runtime.embedded",
    "infra.embedded.binary": "runtime.embedded.binary",
    "infra.embedded.children": "runtime.embedded.children",
    "infra.embedded.data_folder": "runtime.embedded.data_folder",
    "infra.embedded.fetch": "runtime.embedded.fetch",
    "infra.embedded.files": "infra.files",
    "infra.embedded.redis_server": "runtime.embedded.redis_server",
    "infra.embedded.supervisor": "runtime.embedded.supervisor",
    "infra.entrance": "infra.ingress",
    "infra.entrance:Entrance": "infra.ingress:IngressProbe",
    "infra.env_file": "infra.config.env_file",
    "infra.errors:Common": "infra.errors:CommonReason",
    "infra.errors:is_store_away": "infra.redis.failures:is_store_away",
    "infra.errors:refusal_for": "infra.redis.failures:refusal_for",
    "infra.exposition": "infra.telemetry.exposition",
    "infra.fields:check_page_size": "infra.eventlog.paging:check_page_size",
    "infra.gate": "infra.auth.admission",
    "infra.gate:Gate": "infra.auth.admission:Admission",
    "infra.logs": "infra.telemetry.logs",
    "infra.lua": "infra.redis.lua",
    "infra.metrics": "infra.telemetry.metrics",
    "infra.metrics:Family": "infra.telemetry.metrics:MetricWrapperBase",
    "infra.peers": "infra.rpc.peers",
    "infra.published": "infra.redis.published",
    "infra.published:FIELD": "infra.eventlog.streams:FIELD",
    "infra.published:FINISHED_MATCH_FORMAT": "infra.match_setup:FINISHED_MATCH_FORMAT",
    "infra.published:ledger": "scoring.storage.keys:ledger",
    "infra.pubsub": "infra.redis.pubsub",
    "infra.rate_limits": "infra.auth.rate_limits",
    "infra.refusals": "infra.rpc.refusals",
    "infra.replication": "infra.redis.replication",
    "infra.revocations": "infra.auth.revocations",
    "infra.rpc:Context": "infra.rpc.handlers:Context",
    "infra.rpc:Rule": "infra.rpc.handlers:Rule",
    "infra.rpc:bind": "infra.rpc.handlers:bind",
    "infra.rpc:parse": "infra.rpc.handlers:parse",
    "infra.rpc:rpc": "infra.rpc.handlers:rpc",
    "infra.rpc:rule_of": "infra.rpc.handlers:rule_of",
    "infra.server": "infra.rpc.server",
    "infra.settings": "infra.config.settings",
    "infra.store": "infra.redis.store",
    "infra.tokens": "infra.auth.tokens",
    "infra.tokens:ACCOUNTS": "infra.auth.callers:ACCOUNTS",
    "infra.tokens:ANYONE": "infra.auth.callers:ANYONE",
    "infra.turns": "infra.redis.locks",
    "infra.turns:Turns": "infra.redis.locks:FailFastLock",
    "matchmaking.errors:Refused": "matchmaking.errors:MatchmakingReason",
    "matchmaking.identifiers:check_repeat": "infra.eventlog.idempotency:check_repeat",
    "matchmaking.identifiers:digest": "infra.eventlog.idempotency:digest",
    "matchmaking.identifiers:fingerprint": "infra.eventlog.idempotency:fingerprint",
    "matchmaking.identifiers:id_for_request": "infra.eventlog.idempotency:id_for_request",
    "matchmaking.identifiers:new_id": "infra.eventlog.idempotency:new_id",
    "matchmaking.identity": "matchmaking.accounts",
    "matchmaking.identity.account": "matchmaking.accounts.account",
    "matchmaking.identity.accounts": "matchmaking.accounts.accounts",
    "matchmaking.identity.servicer": "matchmaking.accounts.servicer",
    "matchmaking.identity.servicer:IdentityMethods": "matchmaking.accounts.servicer:AccountMethods",
    "matchmaking.journal": "matchmaking.storage",
    "matchmaking.journal.commit": "matchmaking.storage.commit",
    "matchmaking.journal.journal": "matchmaking.storage.journal",
    "matchmaking.journal.journal:Race": "infra.eventlog.conflicts:ConflictRetry",
    "matchmaking.journal.kind": "matchmaking.storage.kind",
    "matchmaking.journal.rebuild": "matchmaking.storage.rebuild",
    "matchmaking.keys": "matchmaking.storage.keys",
    "matchmaking.launcher": "matchmaking.matches.launcher",
    "matchmaking.metrics": "matchmaking.queue.metrics",
    "matchmaking.my_matches": "matchmaking.matches.servicer",
    "matchmaking.news": "matchmaking.storage.news",
    "matchmaking.players": "matchmaking.accounts.players",
    "matchmaking.players:seat_of": "infra.match_setup:seat_of",
    "matchmaking.queue.wish": "matchmaking.queue.requests",
    "matchmaking.tournaments": "tournaments",
    "matchmaking.tournaments.absence": "tournaments.scheduler.absence",
    "matchmaking.tournaments.acts": "tournaments.domain.acts",
    "matchmaking.tournaments.change": "tournaments.domain.change",
    "matchmaking.tournaments.competition": "tournaments.domain.competition",
    "matchmaking.tournaments.conductor": "tournaments.scheduler.scheduler",
    "matchmaking.tournaments.conductor:Conductor": "tournaments.scheduler.scheduler:Scheduler",
    "matchmaking.tournaments.creation": "tournaments.domain.creation",
    "matchmaking.tournaments.entry": "tournaments.domain.entry",
    "matchmaking.tournaments.errands": "tournaments.scheduler.outbound_calls",
    "matchmaking.tournaments.errands:Errands": "tournaments.scheduler.outbound_calls:OutboundCalls",
    "matchmaking.tournaments.errors": "tournaments.domain.errors",
    "matchmaking.tournaments.formats": "tournaments.domain.formats",
    "matchmaking.tournaments.keys": "tournaments.storage.keys",
    "matchmaking.tournaments.lists": "tournaments.storage.lists",
    "matchmaking.tournaments.log": "tournaments.storage.log",
    "matchmaking.tournaments.log:Log": "tournaments.storage.log:TournamentLog",
    "matchmaking.tournaments.log:Logs": "tournaments.storage.log:TournamentLogs",
    "matchmaking.tournaments.names": "tournaments.domain.names",
    "matchmaking.tournaments.outages": "tournaments.scheduler.outages",
    "matchmaking.tournaments.pairing": "tournaments.domain.pairing",
    "matchmaking.tournaments.points": "tournaments.domain.points",
    "matchmaking.tournaments.progress": "tournaments.domain.progress",
    "matchmaking.tournaments.reading": "tournaments.transport.queries",
    "matchmaking.tournaments.reading:Reading": "tournaments.transport.queries:TournamentQueries",
    "matchmaking.tournaments.results": "tournaments.scheduler.results",
    "matchmaking.tournaments.roster": "tournaments.rosters.roster",
    "matchmaking.tournaments.roster_text": "tournaments.rosters.text",
    "matchmaking.tournaments.sealed": "tournaments.scheduler.sealed",
    "matchmaking.tournaments.seating": "tournaments.seating",
    "matchmaking.tournaments.seating.designs": "tournaments.seating.designs",
    "matchmaking.tournaments.seating.heats": "tournaments.seating.heats",
    "matchmaking.tournaments.seating.history": "tournaments.seating.history",
    "matchmaking.tournaments.seating.search": "tournaments.seating.search",
    "matchmaking.tournaments.seating.sizes": "tournaments.seating.sizes",
    "matchmaking.tournaments.seating.snake": "tournaments.seating.snake",
    "matchmaking.tournaments.seating.starting_seats": "tournaments.seating.starting_seats",
    "matchmaking.tournaments.seating.swiss": "tournaments.seating.swiss",
    "matchmaking.tournaments.service": "tournaments.service",
    "matchmaking.tournaments.servicer": "tournaments.transport.servicer",
    "matchmaking.tournaments.settings": "tournaments.settings",
    "matchmaking.tournaments.standings": "tournaments.domain.standings",
    "matchmaking.tournaments.state": "tournaments.domain.state",
    "matchmaking.tournaments.views": "tournaments.domain.views",
    "scoring.careers": "scoring.domain.careers",
    "scoring.corrections": "scoring.domain.corrections",
    "scoring.epochs": "scoring.storage.epochs",
    "scoring.errors": "scoring.domain.errors",
    "scoring.excerpt": "scoring.domain.snapshot",
    "scoring.excerpt:Excerpt": "scoring.domain.snapshot:IndexSnapshot",
    "scoring.feed": "scoring.storage.feed",
    "scoring.hall_of_fame": "scoring.queries.hall_of_fame",
    "scoring.index": "scoring.storage.index",
    "scoring.keys": "scoring.storage.keys",
    "scoring.leaderboards": "scoring.queries.leaderboards",
    "scoring.ledger": "scoring.storage.ledger",
    "scoring.ledger:position_of": "infra.eventlog.streams:version_of",
    "scoring.names": "scoring.queries.names",
    "scoring.outboxes": "scoring.ingest.outboxes",
    "scoring.pages": "scoring.storage.pages",
    "scoring.places": "scoring.domain.places",
    "scoring.ratings": "scoring.domain.ratings",
    "scoring.rebuild": "scoring.storage.rebuild",
    "scoring.recorder": "scoring.ingest.recorder",
    "scoring.reports": "scoring.domain.reports",
    "scoring.results": "scoring.queries.results",
    "scoring.rows": "scoring.domain.rows",
    "scoring.set_aside": "scoring.ingest.set_aside",
    "titles.elgrande.court": "titles.elgrande.rules.court",
    "titles.elgrande.disks": "titles.elgrande.rules.disks",
    "titles.elgrande.favours": "titles.elgrande.rules.favours",
    "titles.elgrande.flow": "titles.elgrande.rules.state",
    "titles.elgrande.flow:Flow": "titles.elgrande.rules.state:GameState",
    "titles.elgrande.guessing": "titles.elgrande.rules.determinization",
    "titles.elgrande.guessing:redraw": "titles.elgrande.rules.determinization:guess_secrets",
    "titles.elgrande.intrigue": "titles.elgrande.rules.intrigue",
    "titles.elgrande.invariants": "titles.elgrande.rules.invariants",
    "titles.elgrande.losses": "titles.elgrande.rules.losses",
    "titles.elgrande.rounds": "titles.elgrande.rules.rounds",
    "titles.elgrande.scoring": "titles.elgrande.rules.scoring",
    "titles.elgrande.scoring:standing": "titles.elgrande.rules.scoring:outcome",
    "titles.elgrande.specials": "titles.elgrande.rules.specials",
    "titles.elgrande.table": "titles.elgrande.rules.table",
    "titles.elgrande.table:CHANGES": "titles.elgrande.rules.folding:FOLDS",
    "titles.elgrande.table:without": "rules.piles:without",
    "titles.elgrande.tactics.moving:promise": "titles.elgrande.tactics.moving:expected_gain",
    "titles.elgrande.tactics.odds:DISTANT": "titles.elgrande.tactics.odds:MOST_UNCERTAIN",
    "titles.elgrande.tactics.odds:SHARP": "titles.elgrande.tactics.odds:CERTAIN",
    "titles.elgrande.tactics.outlook:Lenses": "titles.elgrande.tactics.outlook:AreaModels",
    "titles.elgrande.tactics.player": "titles.elgrande.tactics.policy",
    "titles.elgrande.tactics.worth": "titles.elgrande.tactics.evaluation",
    "titles.elgrande.tactics.worth:Lens": "titles.elgrande.tactics.evaluation:AreaModel",
    "titles.elgrande.tactics.worth:Stance": "titles.elgrande.tactics.evaluation:Valuation",
    "titles.elgrande.tactics.worth:lens": "titles.elgrande.tactics.evaluation:area_model",
    "titles.elgrande.tactics.worth:stance": "titles.elgrande.tactics.evaluation:cached_valuation",
    "titles.elgrande.text.decisions": "titles.elgrande.text.labels",
    "titles.elgrande.text.log": "titles.elgrande.text.narration",
    "titles.elgrande.text.phrases:listed": "rules.phrases:listed",
    "titles.elgrande.text.screen": "titles.elgrande.text.rendering",
    "titles.elgrande.turns": "titles.elgrande.rules.turns",
    "titles.elgrande.turns:begin": "titles.elgrande.rules.turns:start_turn",
    "titles.elgrande.veto": "titles.elgrande.rules.veto",
    "titles.lotr.agenda": "titles.lotr.rules.agenda",
    "titles.lotr.consequences": "titles.lotr.rules.consequences",
    "titles.lotr.corruption": "titles.lotr.rules.corruption",
    "titles.lotr.die:DIE_STREAM": "titles.lotr.rules.rolls:DIE_STREAM",
    "titles.lotr.die:count_as": "titles.lotr.rules.rolls:count_as",
    "titles.lotr.die:force_discard": "titles.lotr.rules.rolls:force_discard",
    "titles.lotr.die:roll": "titles.lotr.rules.rolls:roll",
    "titles.lotr.die:suffer": "titles.lotr.rules.rolls:suffer",
    "titles.lotr.endings": "titles.lotr.rules.state",
    "titles.lotr.folding": "titles.lotr.rules.folding",
    "titles.lotr.gandalf": "titles.lotr.rules.gandalf",
    "titles.lotr.gifts": "titles.lotr.rules.gifts",
    "titles.lotr.guessing": "titles.lotr.rules.determinization",
    "titles.lotr.havens": "titles.lotr.rules.havens",
    "titles.lotr.invariants": "titles.lotr.rules.invariants",
    "titles.lotr.journey": "titles.lotr.rules.state",
    "titles.lotr.journey:Journey": "titles.lotr.rules.state:GameState",
    "titles.lotr.labels": "titles.lotr.text.labels",
    "titles.lotr.lines": "titles.lotr.rules.lines",
    "titles.lotr.narration": "titles.lotr.text.narration",
    "titles.lotr.payments": "titles.lotr.rules.payments",
    "titles.lotr.piles": "rules.piles",
    "titles.lotr.pledges": "titles.lotr.rules.pledges",
    "titles.lotr.rendering": "titles.lotr.text.rendering",
    "titles.lotr.scenarios": "titles.lotr.rules.scenarios",
    "titles.lotr.supply": "titles.lotr.rules.supply",
    "titles.lotr.table": "titles.lotr.rules.table",
    "titles.lotr.tactics.advice": "titles.lotr.tactics.policy",
    "titles.lotr.tactics.moves": "titles.lotr.tactics.turns",
    "titles.lotr.tactics.prospects": "titles.lotr.tactics.evaluation",
    "titles.lotr.tactics.prospects:raised": "titles.lotr.tactics.evaluation:shift_odds",
    "titles.lotr.tactics.reading": "titles.lotr.tactics.observation",
    "titles.lotr.tactics.reading:read": "titles.lotr.tactics.observation:observe",
    "titles.lotr.tactics.worth": "titles.lotr.tactics.prices",
    "titles.lotr.turns": "titles.lotr.rules.turns",
    "titles.lotr.windows": "titles.lotr.rules.windows",
    "titles.lotr.words": "titles.lotr.text.phrases",
    "titles.lotr.yellow": "titles.lotr.rules.yellow",
}

_MISSING_NAMES = {old.partition(":")[0] for old in RENAMED}


class OldNameFinder:
    """An import hook. It stands in for a module that is gone, and gives one that is still there its old names."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        old = name.removeprefix(_ROOT)
        if old == name or old not in _MISSING_NAMES:
            return None
        if old in RENAMED:
            loader: Any = self
            return ModuleSpec(name, loader, is_package=any(each.startswith(f"{old}.") for each in RENAMED))
        spec = PathFinder.find_spec(name, path)
        if spec is not None:
            vars(spec.loader)["create_module"] = _module_with_old_names
        return spec

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _MovedModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        _warn(module.__name__, _ROOT + RENAMED[module.__name__.removeprefix(_ROOT)])


class _MovedModule(ModuleType):
    """Reads the attributes of the module that took its place."""

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            prefix = f"{self.__name__.removeprefix(_ROOT)}:"
            names = [
                *dir(_locate(self.__name__, "")[0]),
                *(old[len(prefix) :] for old in RENAMED if old.startswith(prefix)),
            ]
            return [each for each in names if not each.startswith("_")]
        if name.startswith("__") or f"{self.__name__}.{name}".removeprefix(_ROOT) in RENAMED:
            raise AttributeError(name)  # For a moved submodule, this has Python import it.
        module, new_name = _locate(self.__name__, name)
        if _row(self.__name__, name):
            _warn(f"{self.__name__}.{name}", f"{module.__name__}.{new_name}")
        return getattr(module, new_name)


def _module_with_old_names(spec: ModuleSpec) -> ModuleType:
    module = ModuleType(spec.name)
    vars(module)["__getattr__"] = partial(_old_attribute, spec.name)
    return module


def _old_attribute(module_name: str, name: str) -> Any:
    if not _row(module_name, name):
        raise AttributeError(f"module {module_name!r} has no attribute {name!r}")
    module, new_name = _locate(module_name, name)
    _warn(f"{module_name}.{name}", f"{module.__name__}.{new_name}")
    return getattr(module, new_name)


def _row(module_name: str, name: str) -> str | None:
    return RENAMED.get(f"{module_name.removeprefix(_ROOT)}:{name}")


def _locate(module_name: str, name: str) -> tuple[ModuleType, str]:
    module, _, new_name = (_row(module_name, name) or RENAMED[module_name.removeprefix(_ROOT)]).partition(":")
    return import_module(_ROOT + module), new_name or name


def _warn(old: str, new: str) -> None:
    warnings.warn(f"{old} is deprecated; use {new}.", DeprecationWarning, stacklevel=3)
