"""The protos' idempotency levels, and what guards them."""

import shutil
import subprocess

import pytest
from google.protobuf import descriptor_pb2, descriptor_pool

from scripts.generate_reference import ROOT, compile_protos
from tablestream.client.retries import repeatable

FILES = compile_protos().file
PROTO = """syntax = "proto3";
package sample.v1;
message Empty {{}}
service SampleService {{ rpc {name}(Empty) returns (Empty) {{ {option} }} }}
"""


def test_every_method_declares_its_level():
    methods = [method for file in FILES for service in file.service for method in service.method]
    assert len(methods) > 70
    assert [method.name for method in methods if not method.options.HasField("idempotency_level")] == []


def test_of_a_title_that_declares_no_levels_the_reads_and_act_are_repeated():
    pool = descriptor_pool.DescriptorPool()
    for source in FILES:
        file = descriptor_pb2.FileDescriptorProto.FromString(source.SerializeToString())
        for service in file.service:
            for method in service.method:
                method.ClearField("options")
        pool.Add(file)
    methods = pool.FindServiceByName("tablestream.api.lotr.v1.LotrService").methods
    assert {m.name for m in methods if repeatable(m)} == {"GetMatch", "Act", "Watch", "ExportMatch", "GetCatalogue"}


@pytest.mark.parametrize(
    ("released", "level", "name", "complaint"),
    [
        (None, "IDEMPOTENT", "Poke", None),
        (None, "IDEMPOTENT", "Prod", "was deleted"),
        ("IDEMPOTENT", "IDEMPOTENT", "Poke", None),
        ("IDEMPOTENT", "IDEMPOTENCY_UNKNOWN", "Poke", "idempotency_level"),
    ],
)
def test_ci_lets_levels_be_declared_but_not_weakened(tmp_path, released, level, name, complaint):
    def git(*arguments):
        who = ("-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
        return subprocess.check_output(["git", *who, *arguments], cwd=tmp_path, text=True)

    def write(name, level):
        option = f"option idempotency_level = {level};" if level else ""
        (tmp_path / "proto/sample.proto").write_text(PROTO.format(name=name, option=option))

    for folder in (".ci", "proto"):
        (tmp_path / folder).mkdir()
    for path in (".ci/breaking", "buf.yaml"):
        shutil.copy(ROOT / path, tmp_path / path)
    write("Poke", released)
    for command in (["init"], ["add", "."], ["commit", "-m", "Release"]):
        git(*command)
    (tmp_path / ".ci/released").write_text(git("rev-parse", "HEAD"))
    (tmp_path / ".venv").symlink_to(ROOT / ".venv")

    write(name, level)
    ran = subprocess.run(["bash", tmp_path / ".ci/breaking"], capture_output=True, text=True)
    assert (ran.returncode != 0) == bool(complaint), ran.stderr
    assert (complaint or "are compatible") in ran.stdout
