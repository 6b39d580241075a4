"""Builds requests from their descriptors: plausible ones, wild ones, and changed copies of those that were accepted."""

from collections import defaultdict

from google.protobuf.descriptor import FieldDescriptor as Field
from hypothesis import strategies as st

_MAX_DEPTH = 5
_RECENT = 6
_TEXTS = ["", " ", "\0", "a\nb", "*", "{x}", "a:b c", "../..", "%s", "\u202e", "٣", "²", "-1", "9" * 5000, "é" * 9000]
_EDGES = [0, 1, 2, 3, 7, 99, 255, 10**6, 10**9, 2**31 - 1, 2**32 - 1, 253_402_300_800, 315_576_000_001, 2**63 - 1]
_RANGES = {
    Field.CPPTYPE_INT32: (-(2**31), 2**31 - 1),
    Field.CPPTYPE_ENUM: (-(2**31), 2**31 - 1),
    Field.CPPTYPE_INT64: (-(2**63), 2**63 - 1),
    Field.CPPTYPE_UINT32: (0, 2**32 - 1),
    Field.CPPTYPE_UINT64: (0, 2**64 - 1),
}
_BYTES = "bytes"
_AWKWARD = {
    Field.CPPTYPE_BOOL: [False, True],
    Field.CPPTYPE_DOUBLE: [float("nan"), float("inf"), -1e308, 1e308, -1, 5e-324],
    Field.CPPTYPE_STRING: _TEXTS,
    _BYTES: [b"", b"\xff" * 32],
    **{kind: [n for e in _EDGES for n in (e, -e) if low <= n <= high] for kind, (low, high) in _RANGES.items()},
}
_ANY = {
    Field.CPPTYPE_BOOL: st.booleans(),
    Field.CPPTYPE_DOUBLE: st.floats(),
    Field.CPPTYPE_STRING: st.text(max_size=80),
    _BYTES: st.binary(max_size=40),
    **{kind: st.integers(low, high) for kind, (low, high) in _RANGES.items()},
}
WILD_VALUES = st.fixed_dictionaries({kind: st.lists(values, min_size=8, max_size=8) for kind, values in _ANY.items()})
_SAME_AS = {"next_page_token": "page_token", "ids": "player_id", "around_player_id": "player_id"}


def _pool_of(field):
    """`Table.id`, `table_id` and `table_ids` all hold the same kind of thing."""
    name = f"{field.containing_type.name.lower()}_id" if field.name == "id" else field.name
    return _SAME_AS.get(name) or name.removesuffix("s")


def _is_map(field):
    return field.message_type is not None and field.message_type.GetOptions().map_entry


class Vocabulary:
    """The texts that the server has sent or accepted, by the name of their field."""

    def __init__(self):
        self.words = defaultdict(dict)

    def learn(self, message):
        for field, value in message.ListFields():
            if _is_map(field):
                self.words[field.name].update(dict.fromkeys(each for each in value.items() if isinstance(each[1], str)))
                continue
            for item in list(value)[:8] if field.is_repeated else [value]:
                if field.message_type is not None and field.name not in ("view", "events", "catalogue"):
                    self.learn(item)
                elif field.type == Field.TYPE_STRING:
                    self.words[_pool_of(field)].pop(item, None)
                    self.words[_pool_of(field)][item] = None

    def recent(self, pool):
        return list(self.words.get(pool, ()))[-_RECENT:]


class Builder:
    """Hypothesis supplies the wild values, and the generator that decides where they go."""

    def __init__(self, rng, wild_values, vocabulary):
        self.rng = rng
        self.wild_values = wild_values
        self.vocabulary = vocabulary

    def request(self, kind, model=None):
        message = kind()
        if model is None:
            self._fill(message, 0)
        else:
            message.CopyFrom(model)
            if hasattr(message, "request_id") and self.rng.random() < 0.7:
                message.request_id = f"r{self.rng.getrandbits(32)}"
        for _ in range(self.rng.choice((0, 1, 1, 1, 2, 3))):
            self._change(message, 0)
        return message

    def spoilt(self, data):
        """Return bytes that are cut short, are no protobuf, have unknown fields, or are too many."""
        match self.rng.randrange(12):
            case 0:
                return data + b"\xfa\x7f\x80\x80\x90\x02" + bytes(17 << 18)
            case 1 | 2:
                return data + b"\xfa\x7f\x80\x80\x08" + bytes(1 << 17)
            case 3 | 4:
                return data + b"\xfa\x7f\x03abc"
            case 5:
                return data + b"\xfb\x7f" * 200 + b"\xfc\x7f" * 200
            case 6 | 7:
                return self._wild(_BYTES)
            case 8 | 9:
                at = self.rng.randint(0, len(data))
                return data[:at] + self.rng.randbytes(1) + data[at + 1 :]
        return data[: self.rng.randint(0, len(data))]

    def _fill(self, message, depth):
        for number, field in enumerate(message.DESCRIPTOR.fields):
            if self.rng.random() < (0.9 if number == 0 else 0.25):
                self._set(message, field, depth, wild=False)

    def _change(self, message, depth):
        if not (fields := message.DESCRIPTOR.fields):
            return
        inner = [
            self.rng.choice(value) if field.is_repeated else value
            for field, value in message.ListFields()
            if field.message_type is not None and not _is_map(field)
        ]
        if inner and self.rng.random() < 0.6:
            self._change(self.rng.choice(inner), depth + 1)
        elif self.rng.random() < 0.1:
            message.ClearField(self.rng.choice(fields).name)
        else:
            self._set(message, self.rng.choice(fields), depth, wild=self.rng.random() < 0.65)

    def _set(self, message, field, depth, *, wild):
        target, count = getattr(message, field.name), self.rng.choice((1, 2, 5, 300) if wild else (1, 2, 3))
        if _is_map(field):
            known = self.rng.choice(self.vocabulary.recent(field.name) or [("a", "b")])
            key, value = (
                self._wild(Field.CPPTYPE_STRING) if wild and self.rng.random() < 0.5 else part for part in known
            )
            held = field.message_type.fields_by_name["value"]
            target[key] = value if held.cpp_type == Field.CPPTYPE_STRING else self._scalar(held, wild=wild)
        elif field.message_type is None and field.is_repeated:
            values = [self._scalar(field, wild=wild) for _ in range(min(count, 5))]
            target.extend(values * (count // len(values)))
        elif field.message_type is None:
            setattr(message, field.name, self._scalar(field, wild=wild))
        elif depth < _MAX_DEPTH:
            inner = target.add() if field.is_repeated else target
            inner.SetInParent()
            self._fill(inner, depth + 1)
            if wild:
                self._change(inner, depth + 1)
            if field.is_repeated:
                target.extend([inner] * (count - 1))

    def _wild(self, kind):
        return self.rng.choice(self.wild_values[kind] if self.rng.random() < 0.35 else _AWKWARD[kind])

    def _scalar(self, field, *, wild):
        if field.type == Field.TYPE_BYTES:
            return self._wild(_BYTES) if wild else self.rng.randbytes(32)
        if field.type == Field.TYPE_STRING and (not wild or self.rng.random() < 0.2):
            other = self.rng.choice(("match_id", "table_id", "player_id", "tournament_id", "page_token", "title"))
            return self.rng.choice(self.vocabulary.recent(other if wild else _pool_of(field)) or ["plain"])
        if wild or field.type == Field.TYPE_BOOL:
            return self._wild(field.cpp_type)
        return self.rng.choice(field.enum_type.values).number if field.enum_type else self.rng.randint(0, 4)
