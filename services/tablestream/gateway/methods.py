"""Which methods browsers may call, and which service answers each."""

from collections.abc import Iterator

from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor

from tablestream.api.v1 import (
    apps_pb2,
    matchmaking_pb2,
    moderation_pb2,
    reviews_pb2,
    scoring_pb2,
    series_pb2,
    tournaments_pb2,
)
from tablestream.rules.registry import all_titles

_FOR_SERVICES = {"CreateMatch", "ReportDeliveries", "BeginReview", "ReportReview"}
OPEN_TO_ALL = frozenset({
    "BatchGetPlayers", "BatchGetRatings", "ExportTournament",
    "GetCatalogue", "GetEntrant", "GetHallOfFame", "GetLeaderboard",
    "GetPlayerStatistics", "GetRatingCurve", "GetResult", "GetRound", "GetSeason", "GetSeries", "GetStandings",
    "GetTable", "GetTournament", "ListClockClasses", "ListEntrants", "ListHalls", "ListOrganiserActs", "ListResults",
    "ListSeries", "ListSeriesActs", "ListSeriesMembers", "ListTables", "ListTitles",
    "ListTournamentPresets", "ListTournaments", "RedeemSignInCode", "RefreshToken", "RegisterPlayer",
    "RevokeCredential", "RotateCredential", "WatchLobby", "WatchStandings", "WatchTable",
})  # fmt: skip
"""The methods that need no token, so that an answer proves none. A test compares this with the services' rules."""


def public_services() -> list[tuple[str, ServiceDescriptor]]:
    """Return each service with its name, as `PeerSettings.address_of` takes it."""
    together = (matchmaking_pb2, tournaments_pb2, series_pb2, apps_pb2, moderation_pb2, reviews_pb2)
    files = [*(("matchmaking", file) for file in together), ("scoring", scoring_pb2)]
    services = [(peer, service) for peer, file in files for service in file.DESCRIPTOR.services_by_name.values()]
    return services + [(title.id, title.wire.service) for title in all_titles()]


def public_methods() -> Iterator[tuple[str, MethodDescriptor]]:
    """Yield each method that Connect and gRPC-Web carry, with its service's name."""
    for peer, service in public_services():
        for method in service.methods:
            if not method.client_streaming and method.name not in _FOR_SERVICES:
                yield peer, method


def path_of(method: MethodDescriptor) -> str:
    """Return a method's path, which is the same in gRPC, gRPC-Web and Connect."""
    return f"/{method.containing_service.full_name}/{method.name}"
