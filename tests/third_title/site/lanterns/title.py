"""What the entry point offers to the platform."""

from lanterns import values
from lanterns.api.v1 import service_pb2
from lanterns.game import CARDS, PRICES, Lanterns
from lanterns.text import English
from tablestream.rules import Leak, TableOption, Traits
from tablestream.rules.title import Title
from tablestream.rules.wire import Wire

SERVICE = service_pb2.DESCRIPTOR.services_by_name["LanternsService"]

TITLE = Title(
    id="lanterns",
    name="Lanterns",
    rules_version=1,
    traits=Traits(
        cooperative=False,
        seat_counts=range(2, 6),
        options=(TableOption("rounds", "How many rounds are played.", ("1", "2", "3"), "3", ranks_apart=True),),
        leaks=frozenset({Leak.WINDOW_SEATS}),
    ),
    game=Lanterns,
    wire=Wire(SERVICE, [values], values.LanternsView, values.Catalogue),
    text=English(),
    catalogue=values.Catalogue(CARDS, PRICES),
)
