"""Binds the title's value classes to its gRPC service."""

from tablestream.api.elgrande.v1 import service_pb2
from tablestream.rules.wire import Wire
from tablestream.titles.elgrande import actions, events, frames, questions
from tablestream.titles.elgrande.catalogue import Catalogue
from tablestream.titles.elgrande.view import ElGrandeView

WIRE = Wire(
    service_pb2.DESCRIPTOR.services_by_name["ElGrandeService"],
    (actions, events, frames, questions),
    ElGrandeView,
    Catalogue,
)
