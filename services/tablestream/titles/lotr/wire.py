"""Binds the title's value classes to its gRPC service."""

from tablestream.api.lotr.v1 import service_pb2
from tablestream.rules.wire import Wire
from tablestream.titles.lotr import actions, events, frames, questions
from tablestream.titles.lotr.catalogue import Catalogue
from tablestream.titles.lotr.view import View

WIRE = Wire(
    service_pb2.DESCRIPTOR.services_by_name["LotrService"], (actions, events, frames, questions), View, Catalogue
)
