"""Converts a title's values to and from their protobuf twins, by name, and refuses twins that differ."""

import operator
import re
import types
import typing
from collections.abc import Callable, Iterable
from enum import IntEnum
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec
from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from msgspec.structs import astuple

from tablestream.rules.memo import remembering
from tablestream.rules.splicing import Row, bytes_field
from tablestream.rules.values import Action, Event, Frame, Question, Value

V = TypeVar("V", bound=Value)

_REMEMBERED_PARTS = 4096
_FAMILIES = (Action, Event, Frame, Question)
_SCALARS = {int: FieldDescriptor.TYPE_INT32, bool: FieldDescriptor.TYPE_BOOL, str: FieldDescriptor.TYPE_STRING}


class WireMismatch(TypeError):
    """A title's Python classes and its protos disagree."""


class UnknownKind(ValueError):
    """A message holds a kind of value that this release doesn't have, or none."""


def snake_case(name: str) -> str:
    """Return the proto field name that stands for a class name."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


class _Converter(NamedTuple):
    encode: Callable[[Any], Any]
    """Makes what a message's constructor takes. `msgspec.to_builtins` does that in C wherever no oneof is inside."""
    decode: Callable[[Any], Any]


class Codec(Generic[V]):
    """Converts one class of value, or one family, whose twin is a message with a oneof field for each class."""

    def __init__(self, kind: type[V], twin: Descriptor, classes: Iterable[type[Value]]) -> None:
        self._kind = kind
        self._twin = twin
        self._message = GetMessageClass(twin)
        self._compiler = _Compiler(tuple(classes))
        self._converter = self._compiler.message(kind, twin)

    def to_message(self, value: V) -> Message:
        """Return the value's twin."""
        return self._message(**self._converter.encode(value))

    def from_message(self, message: Message) -> V:
        """Return the value that a twin stands for. Raise ValueError for a kind or an enum number that is unknown."""
        value: V = self._converter.decode(message)
        return value

    def encode(self, value: V) -> bytes:
        """Return the value's twin, serialised."""
        return self.to_message(value).SerializeToString()

    def piecewise(self) -> Callable[[V], bytes]:
        """Return a faster `encode` for a value whose parts come up again and again: it remembers their bytes."""
        return _piecewise(self._parts(self._kind, self._twin))

    def successive(self) -> Callable[[], Callable[[V], bytes]]:
        """Return a maker of faster `encode`s. Each is for one series of large values that change little at a time."""
        parts = self._parts(self._kind, self._twin)

        def make() -> Callable[[V], bytes]:
            row = Row([Row(part.encode).encode if part.itemised else part.encode for part in parts])
            return lambda value: row.encode(astuple(value))

        return make

    def _parts(self, kind: type[Value], twin: Descriptor) -> list["_Part"]:
        hints = typing.get_type_hints(kind)
        return [
            self._part(hints[name], twin.fields_by_name[name], GetMessageClass(twin)) for name in kind.__struct_fields__
        ]

    def _part(self, hint: Any, twin: FieldDescriptor, message: type[Message]) -> "_Part":
        convert = self._compiler.field(hint, twin).encode

        def whole(value: Any) -> bytes:
            return message(**{twin.name: convert(value)}).SerializeToString()

        if not twin.is_repeated or twin.message_type is None:
            return _Part(remembering(whole, _REMEMBERED_PARTS), itemised=False)
        if (kind := typing.get_args(hint)[0]) in _FAMILIES:
            return _Part(remembering(lambda item: whole((item,)), _REMEMBERED_PARTS), itemised=True)
        field, record = bytes_field(twin.number), _piecewise(self._parts(kind, twin.message_type))
        return _Part(lambda item: field(record(item)), itemised=True)

    def decode(self, data: bytes) -> V:
        """Return the value that a serialised twin stands for."""
        return self.from_message(self._message.FromString(data))


class _Part(NamedTuple):
    """Serialises one field of a value or, if `itemised`, one item of that field."""

    encode: Callable[[Any], bytes]
    itemised: bool

    def whole(self) -> Callable[[Any], bytes]:
        encode = self.encode
        return (lambda items: b"".join(map(encode, items))) if self.itemised else encode


def _piecewise(parts: list[_Part]) -> Callable[[Value], bytes]:
    encoders = [part.whole() for part in parts]
    return lambda value: b"".join(map(operator.call, encoders, astuple(value)))


class _Compiler:
    def __init__(self, classes: tuple[type[Value], ...]) -> None:
        self._classes = classes
        self._enclosing: list[type[Value]] = []

    def message(self, kind: type[Value], twin: Descriptor) -> _Converter:
        if kind in self._enclosing:
            raise WireMismatch(f"{twin.full_name} contains itself, which no value may.")
        self._enclosing.append(kind)
        converter = self._family(kind, twin) if kind in _FAMILIES else self._record(kind, twin)
        self._enclosing.pop()
        return converter

    def _record(self, kind: type[Value], twin: Descriptor) -> _Converter:
        hints = typing.get_type_hints(kind)
        names = kind.__struct_fields__
        if differing := set(names) ^ set(twin.fields_by_name):
            raise WireMismatch(f"{kind.__name__} and {twin.full_name} differ in the fields {sorted(differing)}.")
        fields = [(name, self.field(hints[name], twin.fields_by_name[name])) for name in names]

        def encode(value: Value) -> dict[str, Any]:
            return {name: field.encode(getattr(value, name)) for name, field in fields}

        def decode(message: Message) -> Value:
            return kind(*[field.decode(message) for _, field in fields])

        plain = all(field.encode is msgspec.to_builtins for _, field in fields)
        return _Converter(msgspec.to_builtins if plain else encode, decode)

    def _family(self, family: type[Value], twin: Descriptor) -> _Converter:
        members = {snake_case(kind.__name__): kind for kind in self._classes if issubclass(kind, family)}
        if differing := set(members) ^ set(twin.fields_by_name):
            raise WireMismatch(f"The {family.__name__} classes and {twin.full_name} differ in {sorted(differing)}.")
        if any(field.containing_oneof is None or field.containing_oneof.name != "kind" for field in twin.fields):
            raise WireMismatch(f"Every field of {twin.full_name} must be in `oneof kind`.")
        by_name = {name: self._single(kind, twin.fields_by_name[name]) for name, kind in members.items()}
        by_class = {kind: (name, by_name[name].encode) for name, kind in members.items()}

        def encode(value: Value) -> dict[str, Any]:
            name, member = by_class[type(value)]
            return {name: member(value)}

        def decode(message: Message) -> Value:
            name = message.WhichOneof("kind")
            if name is None:
                raise UnknownKind(f"The {twin.name} is of no known kind.")
            value: Value = by_name[name].decode(getattr(message, name))
            return value

        return _Converter(encode, decode)

    def field(self, hint: Any, twin: FieldDescriptor) -> _Converter:
        """Here `decode` takes the whole message, since only that knows whether a field is set."""
        name, origin, arguments = twin.name, typing.get_origin(hint), typing.get_args(hint)
        if (origin is tuple) != twin.is_repeated:
            raise WireMismatch(f"{twin.full_name} must be repeated exactly if it is a tuple.")
        if origin is tuple:
            if arguments[1:] != (...,):
                raise WireMismatch(f"{twin.full_name} is repeated, so its Python type must be `tuple[X, ...]`.")
            item = self._single(arguments[0], twin)
            return _Converter(
                _unless_plain(item, lambda values: [item.encode(value) for value in values]),
                lambda message: tuple([item.decode(value) for value in getattr(message, name)]),
            )
        if origin in (types.UnionType, typing.Union):
            if len(arguments) != 2 or arguments[1] is not types.NoneType or not twin.has_presence:
                raise WireMismatch(f"{twin.full_name} must be `optional`, and its Python type `X | None`.")
            item = self._single(arguments[0], twin)
            return _Converter(
                _unless_plain(item, lambda value: None if value is None else item.encode(value)),
                lambda message: item.decode(getattr(message, name)) if message.HasField(name) else None,
            )
        item = self._single(hint, twin)
        return _Converter(item.encode, lambda message: item.decode(getattr(message, name)))

    def _single(self, hint: Any, twin: FieldDescriptor) -> _Converter:
        kind = getattr(hint, "__supertype__", hint)
        if _SCALARS.get(kind) == twin.type:
            return _Converter(msgspec.to_builtins, kind)
        if isinstance(kind, type) and issubclass(kind, IntEnum) and twin.enum_type is not None:
            _check_enum(kind, twin.enum_type)
            return _Converter(msgspec.to_builtins, kind)
        if isinstance(kind, type) and issubclass(kind, Value) and twin.message_type is not None:
            return self.message(kind, twin.message_type)
        raise WireMismatch(f"{twin.full_name} can't hold {hint}.")


def _unless_plain(item: _Converter, encode: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return msgspec.to_builtins if item.encode is msgspec.to_builtins else encode


def _check_enum(kind: type[IntEnum], twin: EnumDescriptor) -> None:
    prefix = snake_case(twin.name).upper()
    ours = {(f"{prefix}_{member.name}", member.value) for member in kind}
    theirs = {(value.name, value.number) for value in twin.values if value.number}
    if differing := ours ^ theirs:
        raise WireMismatch(f"{kind.__name__} and {twin.full_name} differ in {sorted(differing)}.")
