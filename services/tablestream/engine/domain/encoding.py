"""Encodes a title's values as protobuf fields, and caches them, since the same few come up in every match."""

import zlib
from collections.abc import Callable
from typing import TypeVar

from tablestream.api.envelope.v1.envelope_pb2 import Decision, Entry, Option, Update
from tablestream.rules import Action, Event, Question, Value
from tablestream.rules.codec import snake_case
from tablestream.rules.memo import remembering
from tablestream.rules.phrases import seat_marks
from tablestream.rules.splicing import bytes_field
from tablestream.rules.title import Title

T = TypeVar("T", bound=Value)

_REMEMBERED_DECISIONS = 2048
_sentence = bytes_field(Update.SENTENCES_FIELD_NUMBER)


def _remembered_field(number: int, encode: Callable[[T], bytes]) -> Callable[[T], bytes]:
    field = bytes_field(number)
    return remembering(lambda value: field(encode(value)))


class Encoding:
    """One title's encoders and decoders, with bounded caches."""

    def __init__(self, title: Title) -> None:
        self.title = title
        wire = title.wire
        self._event, self._action = remembering(wire.events.encode), remembering(wire.actions.encode)
        self._option = _remembered_field(Decision.OPTIONS_FIELD_NUMBER, self._encode_option)
        self._head = remembering(self._encode_head)
        self.entry_action = _remembered_field(Entry.ACTION_FIELD_NUMBER, self._action)
        self.entry_event = _remembered_field(Entry.EVENTS_FIELD_NUMBER, self._event)
        self.entry_frame = _remembered_field(Entry.AGENDA_FIELD_NUMBER, wire.frames.encode)
        self.update_event = _remembered_field(Update.EVENTS_FIELD_NUMBER, self._event)
        self.update_sentence = remembering(self._narrator)
        """Returns, for a number of seats, what tells a redacted event as one of an update's `sentences`, or none."""
        self.decision = remembering(self._encode_decision, _REMEMBERED_DECISIONS)
        self.view_encoder = wire.views.successive()
        """Returns an encoder for one match's views."""
        own_view, own_field = wire.own_views.piecewise(), bytes_field(wire.own_field_number)
        self.update_own_view = _remembered_field(Update.VIEW_FIELD_NUMBER, lambda own: own_field(own_view(own)))
        self.read_event = remembering(wire.events.decode)
        self.read_frame = remembering(wire.frames.decode)

    def _narrator(self, seats: int) -> Callable[[Event], bytes]:
        names = seat_marks(seats)

        def tell(event: Event) -> bytes:
            sentence = self.title.text.narrate(event, names)
            return _sentence(sentence.encode()) if sentence else b""

        return remembering(tell)

    def _encode_decision(self, listed: tuple[Question, tuple[Action, ...], int | None]) -> tuple[bytes, int]:
        """Return a `Decision` without its id, and a checksum of it. The default is None for an optional one."""
        question, options, default = listed
        head, checksum = self._head((question, default))
        # Labels stay out of the checksum, so that rewording one voids no open decision.
        return head + b"".join(map(self._option, options)), zlib.crc32(b"".join(map(self._action, options)), checksum)

    def _encode_head(self, asked: tuple[Question, int | None]) -> tuple[bytes, int]:
        question, default = asked
        head = Decision(
            required=default is not None,
            prompt=self.title.text.prompt(question),
            prompt_id=snake_case(type(question).__name__),
            question=self.title.wire.questions.encode(question),
            default_index=default,
        )
        return head.SerializeToString(), zlib.crc32(head.question)

    def _encode_option(self, action: Action) -> bytes:
        label, name = self.title.text.label(action), snake_case(type(action).__name__)
        return Option(label=label, action=self._action(action), label_id=name).SerializeToString()
