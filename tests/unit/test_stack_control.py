"""What `deploy/stack` decides and writes before it touches a container."""

import json
import os
import ssl
import stat

import pytest

from deploy.control import certificates
from deploy.control.images import build_image
from deploy.control.options import StackOptions, read_options, service_settings
from deploy.control.state import State, locked
from tablestream.errors import PlainError
from tablestream.infra.errors import Refusal


@pytest.fixture(autouse=True)
def env_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / ".env"


@pytest.fixture
def state():
    with locked("club"):
        yield State("club", cluster=False, variables={"STACK_IMAGE": "image", "STACK_BOT_PROCESSES": "2"})


def test_options_are_read_as_typed_and_a_misspelt_one_is_named(env_file, capsys):
    env_file.write_text("stack_replicas = 'Bots = 6, scoring=1'\nSTACK_CLUSTER=Yes\nSTACK_PROT=443", "utf-16")
    options = read_options()
    assert (options.replicas, options.cluster, str(options.host)) == ({"bots": 6, "scoring": 1}, True, "127.0.0.1")
    assert "Did you mean STACK_PORT?" in capsys.readouterr().err


@pytest.mark.parametrize("line", ["STACK_REPLICAS=3", "STACK_REPLICAS=bots=0", "STACK_NAME=../x", "STACK_HOST=all"])
def test_a_bad_option_is_named(env_file, line):
    env_file.write_text(line)
    with pytest.raises(PlainError, match=f"{line.partition('=')[0]} is wrong"):
        read_options()


def test_settings_are_passed_on_but_for_secrets_and_addresses(env_file):
    env_file.write_text("TABLESTREAM_LOG_FORMAT=text\nTABLESTREAM_REDIS_URL=redis://:hush@elsewhere\nOTHER=hush")
    passed = service_settings(cluster=True)
    assert (passed["TABLESTREAM_LOG_FORMAT"], passed["TABLESTREAM_REPLICA_ACKS"]) == ("text", "1")
    assert "hush" not in str(passed)


def test_secrets_are_made_afresh_kept_and_private(state):
    state.save()
    assert State.read("club") == state
    assert state.signing_keys != State("other", cluster=False).signing_keys
    assert stat.S_IMODE(state.folder.stat().st_mode) == 0o700


def test_the_state_of_a_later_release_is_refused(state):
    state.save()
    (state.folder / "state.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(Refusal, match="format version 2"):
        State.read("club")


def test_only_one_command_changes_a_stack_at_a_time(state):
    with pytest.raises(PlainError, match="Another command"), locked(state.name):
        pass


def test_a_new_signing_key_outdates_the_services_but_not_the_workers(state):
    before = state.compose_variables()
    state.signing_keys.append("new")
    changed = {name for name, value in state.compose_variables().items() if value != before[name]}
    assert changed == {"STACK_PREVIOUS_SIGNING_KEYS", "STACK_SERVICE_REVISION"}


def test_a_self_signed_certificate_stays_until_its_names_change(state):
    def installed(**options):
        certificates.install_certificate(state, StackOptions(**options))
        return certificates.public_certificate(state).read_text()

    first = installed()
    assert "PRIVATE" not in first
    assert installed() == first
    assert installed(tls_names="games.example, 192.0.2.1") != first


def test_an_operators_certificate_is_taken_only_with_its_own_key(state, tmp_path):
    state.self_signed_for, served = ["localhost"], state.folder / "proxy" / "tls.pem"
    own, other = tmp_path / "own.pem", tmp_path / "other.pem"
    for path in (own, other):
        certificates.sign_afresh(state)
        path.write_text(served.read_text())
    with pytest.raises(PlainError, match="belong together"):
        certificates.check_own_certificate(StackOptions(tls_certificate=own, tls_key=other))
    options = StackOptions(tls_certificate=own, tls_key=own)
    certificates.check_own_certificate(options)
    certificates.install_certificate(state, options)
    assert served.read_text() == own.read_text()
    ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(served)


def test_an_unchanged_build_keeps_its_id_with_either_builder(tmp_path, monkeypatch):
    """This `docker` refuses BuildKit's flags, as the classic builder does, and attests by default, as buildx does."""
    (tmp_path / "docker").write_text("""#!/bin/sh
        case $* in
        build*--provenance* | build*--attest*) exit 125 ;;
        build*) [ "$BUILDX_NO_DEFAULT_ATTESTATIONS" = 1 ] && echo content >id || echo "attested $$" >id ;;
        *--format*) cat id ;;
        esac
    """)
    (tmp_path / "docker").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert build_image(StackOptions()) == build_image(StackOptions()) == "content"
