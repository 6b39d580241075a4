"""docs/costs.md has a row for every method, which gives the priority and the need of a token that the code has."""

import importlib
import pkgutil
import re
import unicodedata
from pathlib import Path
from unittest import mock

import pytest

import tablestream.api
from tablestream.apps.feed.servicer import FeedMethods
from tablestream.apps.webhooks.servicer import WebhookMethods
from tablestream.engine.transport.servicer import EngineServicer
from tablestream.infra.auth.callers import Role
from tablestream.infra.errors import Refusal
from tablestream.infra.fields import check_text
from tablestream.infra.rpc.handlers import rule_of
from tablestream.infra.rpc.standard import HEALTH, REFLECTION, HealthServicer, ReflectionServicer
from tablestream.matchmaking.accounts.rights import PersonalDataMethods
from tablestream.matchmaking.accounts.servicer import AccountMethods, SignInMethods
from tablestream.matchmaking.matches.servicer import MyMatchesMethods
from tablestream.matchmaking.queue.servicer import QueueMethods
from tablestream.matchmaking.tables.servicer import TableMethods
from tablestream.moderation.chat_methods import ChatMethods
from tablestream.moderation.mute_methods import MuteMethods
from tablestream.moderation.report_methods import ReportMethods
from tablestream.reviews.servicer import ReviewServicer
from tablestream.rules.registry import all_titles
from tablestream.scoring.servicer import ScoringServicer
from tablestream.tournaments.series.servicer import SeriesServicer
from tablestream.tournaments.transport.exports import ExportMethods
from tablestream.tournaments.transport.live import LiveMethods
from tablestream.tournaments.transport.rosters import RosterMethods
from tablestream.tournaments.transport.servicer import TournamentServicer

PAGE = Path(__file__).parents[2] / "docs" / "costs.md"
ENGINES = "Each title's engine"
SERVICERS = {
    ENGINES: [EngineServicer],
    "MatchmakingService": [
        AccountMethods,
        SignInMethods,
        PersonalDataMethods,
        TableMethods,
        QueueMethods,
        MyMatchesMethods,
    ],
    "AppService": [FeedMethods, WebhookMethods],
    "ModerationService": [ChatMethods, MuteMethods, ReportMethods],
    "TournamentService": [TournamentServicer, ExportMethods, RosterMethods, LiveMethods],
    "ReviewService": [ReviewServicer],
    "SeriesService": [SeriesServicer],
    "ScoringService": [ScoringServicer],
    "Health": [HealthServicer],
    "ServerReflection": [ReflectionServicer],
}


def services():
    modules = pkgutil.walk_packages(tablestream.api.__path__, "tablestream.api.")
    files = [importlib.import_module(module.name).DESCRIPTOR for module in modules if module.name.endswith("_pb2")]
    return [HEALTH, REFLECTION, *(service for file in files for service in file.services_by_name.values())]


def heading_of(service):
    return ENGINES if service in [title.wire.service for title in all_titles()] else service.name


def rows_under(heading):
    """Return a section's rows that give a cost, as method, priority and token."""
    section = PAGE.read_text("utf-8").partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    return re.findall(r"(?m)^\| `(\w+)` \| (\w+) \| (\w+) \| \S.* \|$", section)


def row_for(method, servicers):
    rule = max((rule_of(servicer, method) for servicer in servicers), key=lambda rule: len(rule.roles))
    return method.name, rule.priority.label, "no" if Role.ANONYMOUS in rule.roles else "yes"


def test_every_section_is_of_a_service_and_every_service_has_one():
    assert {heading_of(service) for service in services()} == set(SERVICERS)


@pytest.mark.parametrize("service", services(), ids=lambda service: service.name)
def test_every_method_has_one_row_that_agrees_with_its_rule(service):
    heading = heading_of(service)
    assert sorted(rows_under(heading)) == sorted(row_for(method, SERVICERS[heading]) for method in service.methods)


def test_a_text_that_is_far_too_long_is_refused_before_it_is_composed_which_takes_quadratic_time():
    with mock.patch.object(unicodedata, "normalize") as compose, pytest.raises(Refusal, match="at most 40"):
        check_text("name", "\u0301" * 16_000 + "\u0323" * 16_000, 40)
    compose.assert_not_called()


def test_the_longest_text_is_accepted_however_far_it_is_decomposed_and_padded():
    decomposed = max((unicodedata.normalize("NFD", chr(code)) for code in range(0x20000)), key=len)
    assert len(check_text("name", " " * 5000 + decomposed * 40, 40)) == 40
