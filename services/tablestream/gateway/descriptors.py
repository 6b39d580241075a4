"""Describes a service's messages to browsers, which decode binary messages with that."""

from functools import cache

from google.protobuf.descriptor import FileDescriptor, ServiceDescriptor
from google.protobuf.descriptor_pb2 import DescriptorProto, FileDescriptorSet
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from tablestream.api.envelope.v1 import envelope_pb2
from tablestream.rules.wire import OPTIONAL_FIELDS


@cache
def descriptor_set(service: ServiceDescriptor) -> FileDescriptorSet:
    """Return a service's file after all that it imports. An older title's gets the fields that it lacks."""
    files: dict[str, FileDescriptor] = {}

    def add(file: FileDescriptor) -> None:
        for imported in file.dependencies:
            if imported.name not in files:
                add(imported)
        files[file.name] = file

    add(service.file)
    found = FileDescriptorSet()
    for file in files.values():
        found.file.add().ParseFromString(file.serialized_pb)
    for message in found.file[-1].message_type:
        if missing := OPTIONAL_FIELDS.get(message.name, set()) - {field.name for field in message.field}:
            envelope_pb2.DESCRIPTOR.message_types_by_name[message.name].CopyToProto(whole := DescriptorProto())
            message.field.extend(field for field in whole.field if field.name in missing)
    return found


@cache
def play_messages(service: ServiceDescriptor) -> tuple[type[Message], type[Message]]:
    """Return the classes of a title's `PlayRequest` and `PlayResponse`, as `descriptor_set` describes them."""
    pool, method = DescriptorPool(), service.methods_by_name["Play"]
    for file in descriptor_set(service).file:
        pool.Add(file)
    request, response = (pool.FindMessageTypeByName(kind.full_name) for kind in (method.input_type, method.output_type))
    return GetMessageClass(request), GetMessageClass(response)
