"""Settings are read as people write them, and mistakes are named."""

import subprocess
import sys

import pytest

from tablestream.errors import PlainError
from tablestream.infra.config.env_file import given_variables
from tablestream.infra.config.settings import PREFIX, Settings, load
from tablestream.runtime.settings_check import setting_names, unknown_settings

PLAIN = "TABLESTREAM_LOG_LEVEL=debug\nTABLESTREAM_PARTITIONS=8\n"
FILES = {
    "plain": PLAIN.encode(),
    "quotes": b"TABLESTREAM_LOG_LEVEL=\"debug\"\nTABLESTREAM_PARTITIONS='8'",
    "curled quotes": "TABLESTREAM_LOG_LEVEL=“debug”\nTABLESTREAM_PARTITIONS=‘8’".encode(),
    "export and spaces": b"  export TABLESTREAM_LOG_LEVEL = debug  \n\n\tTABLESTREAM_PARTITIONS= 8\t\n",
    "pasted spaces": "export\u00a0TABLESTREAM_LOG_LEVEL=debug\n\u200bTABLESTREAM_PARTITIONS=8".encode(),
    "comments": b"# TABLESTREAM_PARTITIONS=2\nTABLESTREAM_LOG_LEVEL=debug # loud\nTABLESTREAM_PARTITIONS='8' # few",
    "a comment in Latin-1": b"# caf\xe9\n" + PLAIN.encode(),
    "lower-case names": PLAIN.lower().encode(),
    "upper-case values": PLAIN.upper().encode(),
    "CRLF and a BOM": PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": PLAIN.replace("\n", "\r").encode(),
    "UTF-16": PLAIN.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 LE with no BOM": PLAIN.encode("utf-16-le"),
    "UTF-16 BE with no BOM": PLAIN.encode("utf-16-be"),
    "UTF-16 with no BOM, under a Greek comment": f"# Ρυθμίσεις\n{PLAIN}".encode("utf-16-le"),
    "UTF-32": PLAIN.encode("utf-32"),
    "an empty value": f"{PLAIN}TABLESTREAM_MAX_STREAMS=\n".encode(),
    "another program's lines": f"[section]\nwhat is this\nOTHER=TABLESTREAM_X\n{PLAIN}".encode(),
    "a reference": b"N=8\nTABLESTREAM_PARTITIONS=${N}\nTABLESTREAM_LOG_LEVEL=debug",
}


@pytest.fixture(autouse=True)
def env_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / ".env"


@pytest.mark.parametrize("form", FILES)
def test_a_file_means_the_same_however_it_is_written(env_file, form):
    env_file.write_bytes(FILES[form])
    settings = load(Settings)
    assert (settings.log_level, settings.partitions, settings.max_streams) == ("debug", 8, 100)


@pytest.mark.parametrize("secret", ["pässwört", "Ã©", "密码😀", "+AGEAYgBj-"])
@pytest.mark.parametrize("first_line", [b"", b"# caf\xe9", b"#coding:utf-16", b"BM=1"])
def test_a_secret_in_utf_8_is_read_exactly_whatever_stands_above_it(env_file, first_line, secret):
    env_file.write_bytes(first_line + f"\nTABLESTREAM_CREDENTIAL={secret}\n".encode())
    assert given_variables(PREFIX)["TABLESTREAM_CREDENTIAL"] == secret


def test_a_flag_goes_before_the_environment_and_that_before_the_file(env_file, monkeypatch):
    env_file.write_text(f"{PLAIN}TABLESTREAM_MAX_STREAMS=7")
    monkeypatch.setenv("tablestream_log_level", ' "ERROR" ')
    monkeypatch.setenv("TABLESTREAM_PARTITIONS", "4")
    monkeypatch.setenv("TABLESTREAM_MAX_STREAMS", "")
    settings = load(Settings, partitions=2)
    assert (settings.log_level, settings.partitions, settings.max_streams) == ("error", 2, 7)


@pytest.mark.parametrize(
    "line",
    [
        b"TABLESTREAM_KEY_PREFIX secret",
        b"TABLESTREAM_KEY_PREFIX: secret",
        b"TABLESTREAM_KEY_PREFIX",
        b"set TABLESTREAM_KEY_PREFIX=secret",
        b'$env:TABLESTREAM_KEY_PREFIX = "secret"',
        b'TABLESTREAM_KEY_PREFIX="secret',
        b'TABLESTREAM_KEY_PREFIX="secret\nOTHER=1"',
        b"TABLESTREAM_KEY_PREFIX=secret\xe9",
    ],
)
def test_a_line_that_cannot_be_read_is_named_without_its_value(env_file, line):
    env_file.write_bytes(b"# first\n\n" + line + b"\n")
    with pytest.raises(PlainError, match=r"Line 3 of \.env .* TABLESTREAM_KEY_PREFIX=value") as raised:
        load(Settings)
    assert "secret" not in str(raised.value)


def test_a_setting_swallowed_by_an_open_quote_is_named(env_file):
    env_file.write_text('OTHER="open\nTABLESTREAM_PARTITIONS=8\nLAST=shut"\n')
    with pytest.raises(PlainError, match="Line 2"):
        load(Settings)


def test_a_file_that_powershell_added_to_in_another_encoding_is_refused(env_file):
    env_file.write_bytes(PLAIN.encode() + "TABLESTREAM_MAX_STREAMS=7\r\n".encode("utf-16-le"))
    with pytest.raises(PlainError, match="mixes encodings"):
        load(Settings)


def test_a_folder_called_env_is_passed_over(env_file):
    env_file.mkdir()
    assert load(Settings).partitions == 16


def test_an_entrance_with_a_password_is_refused_without_showing_it(env_file):
    env_file.write_text("TABLESTREAM_ENTRANCE_URL=http://ops:secret@127.0.0.1/healthz")
    with pytest.raises(PlainError, match="TABLESTREAM_ENTRANCE_URL is wrong") as raised:
        load(Settings)
    assert "secret" not in str(raised.value)


def test_a_bad_value_is_named(env_file):
    env_file.write_text("TABLESTREAM_PARTITIONS=many")
    with pytest.raises(PlainError, match="TABLESTREAM_PARTITIONS is wrong"):
        load(Settings)


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("TABLESTREAM_REDIS_URI", "Did you mean TABLESTREAM_REDIS_URL?"),
        ("tablestream_loglevel", "Did you mean TABLESTREAM_LOG_LEVEL?"),
        ("TABELSTREAM_MAX_ENTRANTS", "Did you mean TABLESTREAM_MAX_ENTRANTS?"),
        ("TABLESTREAM_QQQ", "The settings are listed in docs/settings.md."),
    ],
)
def test_an_unknown_name_gets_a_suggestion(env_file, name, hint):
    env_file.write_text(
        f"{name}=1\nTABLESTREAM_LEASE_SECONDS=3\nTABLESTREAM_TEST_X=1\nTABLESTREAM_CREDENTIAL=1\nREDIS_URL=1"
    )
    assert unknown_settings(PREFIX, setting_names()) == [f"{name.upper()} isn't a setting, and is ignored. {hint}"]


@pytest.mark.parametrize("command", [["serve", "scoring"], ["worker"]])
def test_a_command_warns_before_it_misses_the_setting(env_file, command):
    env_file.write_text("TABLESTREAM_BROKER_URI=hush")
    run = subprocess.run([sys.executable, "-m", "tablestream", *command], capture_output=True, text=True)
    assert "Did you mean TABLESTREAM_BROKER_URL?" in run.stderr
    assert "hush" not in run.stderr
