"""The page's protobuf codec, run by Deno, against the JSON that the gateway writes."""

import asyncio
import json
import os
import random
import subprocess
import sys

import pytest
from deno import find_deno_bin
from google.protobuf import descriptor_pb2, json_format, message_factory

from tablestream.gateway.json_codec import to_json
from tablestream.gateway.pages import STATIC
from tablestream.rules.registry import title_ids
from tests.support.matches import EngineClient
from tests.third_title.install import installed

# Messages are in hex. What can't be read or written gives null.
CODEC = f"""
import {{ Schema }} from "{(STATIC / "transport" / "protobuf.js").as_uri()}";
const {{ descriptors, name, read, write }} = await new Response(Deno.stdin.readable).json();
const type = new Schema(Uint8Array.fromHex(descriptors)).message(name);
const orNull = (work) => (each) => {{ try {{ return work(each) }} catch {{ return null }} }};
console.log(JSON.stringify([
  read.map(orNull((hex) => type.read(Uint8Array.fromHex(hex)))),
  write.map(orNull((object) => type.write(object).toHex())),
]));
"""
SCALARS = "double float int32 int64 uint32 uint64 sint32 sint64 fixed32 fixed64 sfixed32 sfixed64 bool string bytes"
KINDS = [*SCALARS.split(), "Colour", "All", "google.protobuf.Timestamp", "google.protobuf.Duration"]
FIELDS = [
    f"{label}{kind} {prefix}_{kind.rpartition('.')[2].lower()} = {100 * row + column + 1};"
    for row, (label, prefix) in enumerate([("", "one"), ("repeated ", "many"), ("optional ", "maybe")])
    for column, kind in enumerate(KINDS)
]
PROTO = f"""syntax = "proto3";
import "google/protobuf/duration.proto";
import "google/protobuf/timestamp.proto";
message All {{
  enum Colour {{ NONE = 0; RED = 1; BELOW = -1; }}
  {" ".join(FIELDS)}
  map<string, string> words = 301;
  map<sint64, All> nested = 302;
  map<bool, Colour> flags = 303;
  oneof choice {{ int32 number = 304; All other = 305; }}
  int32 renamed = 306 [json_name = "alias"];
}}"""
EXTREMES = {
    "Double": [0.1, -1e300, "NaN", "-Infinity"],
    "Float": [0.1, 16777216, 3.4e38, "Infinity"],
    **{kind: [-(2**31), 2**31 - 1] for kind in ("Int32", "Sint32", "Sfixed32")},
    **{kind: [str(-(2**63)), str(2**63 - 1)] for kind in ("Int64", "Sint64", "Sfixed64")},
    **{kind: [2**32 - 1, 0] for kind in ("Uint32", "Fixed32")},
    **{kind: [str(2**64 - 1), "0"] for kind in ("Uint64", "Fixed64")},
    "Bool": [True, False],
    "String": ["\ufeffé🎲", "\0", ""],
    "Bytes": ["/+8A", "AA==", ""],
    "Colour": ["BELOW", "NONE", 7],
    "All": [{}, {"one_int32": "5"}],
    "Timestamp": ["0001-01-01T00:00:00Z", "1969-12-31T23:59:59.5Z", "2026-01-01T01:00:00.000000001+01:00"],
    "Duration": ["0s", "-0.25s", "315576000000.000001s"],
}


def in_deno(kind, read=(), write=()):
    """Return the objects that `read` decodes to, and the messages that `write` encodes to."""
    files, waiting = {}, [kind.DESCRIPTOR.file]
    for file in waiting:
        files[file.name] = descriptor_pb2.FileDescriptorProto.FromString(file.serialized_pb)
        waiting += [each for each in file.dependencies if each not in waiting]
    given = {
        "descriptors": descriptor_pb2.FileDescriptorSet(file=files.values()).SerializeToString().hex(),
        "name": f".{kind.DESCRIPTOR.full_name}",
        "read": [data.hex() for data in read],
        "write": list(write),
    }
    command, env = [find_deno_bin(), "eval", "--no-config", CODEC], os.environ | {"DENO_NO_UPDATE_CHECK": "1"}
    ran = subprocess.run(command, input=json.dumps(given), env=env, stdout=subprocess.PIPE, text=True, check=True)
    objects, messages = json.loads(ran.stdout)
    return objects, [None if text is None else kind.FromString(bytes.fromhex(text)) for text in messages]


async def play(match, seat):
    """Play a seat at random to the end, and return the responses as the engine spliced them, and the actions taken."""
    engine, rng, received, sent = match.engine, random.Random(seat), [], []
    stream = engine.channel.stream_stream(f"/{engine.title.wire.service.full_name}/Play")(metadata=engine.headers(seat))
    watch = {"match_id": match.id, "narrate": True, "notices": True}
    await stream.write(engine.request("Play", watch=watch).SerializeToString())
    while True:
        received.append(await stream.read())
        response = engine.title.wire.message("PlayResponse").FromString(received[-1])
        if response.ended:
            stream.cancel()
            return received, sent
        for decision in response.updates[-1].decisions if response.updates else ():
            if decision.required:
                action = rng.choice(decision.options).action
                sent.append(
                    engine.request("Play", act={"match_id": match.id, "decision_id": decision.id, "action": action})
                )
                await stream.write(sent[-1].SerializeToString())


@pytest.mark.parametrize("title_id", sorted({*title_ids(), "lanterns"}))
async def test_a_whole_match_reads_as_the_gateways_json_and_its_moves_are_written_back(stack, title_id):
    with installed():
        await stack.start(title_id)
        match = await EngineClient(stack, title_id).create(2, clock={"allowance": "600s", "bank": "60.5s"})
        (received, sent), _ = await asyncio.gather(play(match, 0), play(match, 1))
    wire = match.engine.title.wire
    expected = [json.loads(to_json(wire.message("PlayResponse"), data)) for data in received]
    assert any("result" in update for response in expected for update in response["updates"])
    objects, _ = in_deno(wire.message("PlayResponse"), read=received)
    assert objects == expected
    assert [list(update["view"]) for each in objects for update in each["updates"]] == [
        list(update["view"]) for each in expected for update in each["updates"]
    ], "the plain board lists a view's fields in this order"
    assert in_deno(wire.message("PlayRequest"), write=map(json_format.MessageToDict, sent))[1] == sent


@pytest.fixture(scope="module")
def every_type(tmp_path_factory):
    """A message with a field of every type, since a title may use any."""
    folder = tmp_path_factory.mktemp("proto")
    (folder / "all.proto").write_text(PROTO)
    protoc = [sys.executable, "-m", "grpc_tools.protoc", "-I.", "--include_imports", "-oall.binpb", "all.proto"]
    subprocess.run(protoc, cwd=folder, check=True)
    files = descriptor_pb2.FileDescriptorSet.FromString((folder / "all.binpb").read_bytes()).file
    return message_factory.GetMessages(files)["All"]


def test_every_type_is_read_and_written_as_python_does(every_type):
    objects = [{f"many{kind}": values} for kind, values in EXTREMES.items()]
    objects += [{how + kind: each} for kind, values in EXTREMES.items() for each in values for how in ("one", "maybe")]
    objects += [{"words": {"__proto__": "", "": "a"}, "nested": {"-1": {}}, "flags": {"false": "RED"}, "alias": 1}]
    objects += [{"other": {"oneBool": True}}, {"number": 0}, {"other": {"manyInt32": [1]}}, {"oneAll": None}]
    messages = [json_format.ParseDict(each, every_type()) for each in objects]
    encoded = [message.SerializeToString() for message in messages]
    unknown, wrong_wire, bare_entry = b"\xf8\x7f\x01\xfa\x7f\x01a", b"\x1a\x01a", b"\xf2\x12\x00"
    spliced = [b"".join(encoded), b"".join(encoded[-2:-5:-1]), unknown + wrong_wire + bare_entry + b"\x18\x00"]
    read, written = in_deno(every_type, read=encoded + spliced, write=objects)
    assert read == [json.loads(to_json(every_type, data)) for data in encoded + spliced]
    assert list(map(str, written)) == list(map(str, messages))  # As text, in which NaN equals itself.


def test_what_is_cut_short_or_does_not_fit_is_refused(every_type):
    wrong = [{"typo": 1}, {"oneInt32": 2**31}, {"oneUint32": -1}, {"oneInt32": 1.5}, {"oneInt32": ""}, {"oneAll": []}]
    wrong += [{"oneColour": "BLUE"}, {"oneString": 1}, {"oneString": "\ud800"}, {"oneBool": 1}, {"manyString": "a"}]
    wrong += [{"number": 1, "other": {}}, {"oneInt32": 1, "one_int32": 2}, {"oneDuration": "1"}, {"oneFloat": 1e39}]
    assert in_deno(every_type, read=[b"\x18\x80", b"\x72\x05a"], write=wrong) == ([None] * 2, [None] * len(wrong))
