"""Finds out what the container engine can do, and provides a Redis image for it."""

import hashlib
import io
import os
import re
import secrets
import subprocess
import sys
import tarfile
import threading
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

import docker
import psutil
import pytest

from tablestream.runtime.embedded.binary import PINNED_VERSION, find_redis_server
from tests.support.prerequisites import in_ci

CHOSEN_IMAGE = "TABLESTREAM_TEST_REDIS_IMAGE"
PUBLIC_IMAGE = f"redis:{PINNED_VERSION}"
_ENGINE_ERRORS = (docker.errors.DockerException, OSError)
_REGISTRY_SECONDS = 5


@cache
def _engine_fault():
    try:
        with closing(docker.from_env(timeout=20)) as client:
            client.ping()
    except _ENGINE_ERRORS as error:
        return f"no Docker engine answers ({error})"
    return None


def why_no_engine():
    """Return None if containers can run here, or else the reason. In CI, a missing engine fails the test."""
    fault = _engine_fault()
    if fault and in_ci():
        pytest.fail(f"CI must run the container tests, but {fault}.", pytrace=False)
    return fault


def configure_testcontainers():
    """Turn Ryuk off: its image may be out of reach, and it listens on every address. We remove our own containers."""
    os.environ.setdefault("TESTCONTAINERS_RYUK_DISABLED", "true")
    _remove_abandoned_containers()


def new_name():
    """Return a container name that tells which process it belongs to."""
    return f"{_name_prefix()}{os.getpid()}-{secrets.token_hex(4)}"


def _name_prefix():
    # Process ids mean something only within one host and namespace, and several can share an engine.
    namespace = Path("/proc/self/ns/pid")
    place = f"{os.uname().nodename} {namespace.readlink() if namespace.exists() else ''}"
    return f"tablestream-test-{hashlib.sha256(place.encode()).hexdigest()[:8]}-"


@cache
def _remove_abandoned_containers():
    """Remove what a killed test run left behind."""
    with closing(docker.from_env()) as client:
        for container in client.api.containers(all=True, filters={"name": _name_prefix()}):
            owner = re.fullmatch(rf"/{_name_prefix()}(\d+)-\w+", container["Names"][0])
            if owner and not psutil.pid_exists(int(owner[1])):
                with suppress(docker.errors.APIError):  # another run may be removing it too
                    client.api.remove_container(container["Id"], force=True, v=True)


@cache
def redis_image():
    """Return the chosen image, or the public one if it is to be had, or else one made from the local binary.

    None means that there is no image: only a Linux binary runs in a container.
    """
    if chosen := os.environ.get(CHOSEN_IMAGE):
        return chosen
    with closing(docker.from_env(timeout=120)) as client:
        if client.images.list(PUBLIC_IMAGE) or _pull(client):
            return PUBLIC_IMAGE
        return _import_local_binary(client) if sys.platform == "linux" else None


def _pull(client):
    # A firewall that drops packets makes a pull hang for minutes, so first ask for something small, briefly.
    answered = threading.Event()

    def ask():
        with suppress(*_ENGINE_ERRORS), closing(docker.from_env()) as own:
            own.images.get_registry_data(PUBLIC_IMAGE)
            answered.set()

    asking = threading.Thread(target=ask, daemon=True)
    asking.start()
    asking.join(_REGISTRY_SECONDS)
    if answered.is_set():
        with suppress(*_ENGINE_ERRORS):
            client.images.pull(PUBLIC_IMAGE)
            return True
    return False


def _import_local_binary(client):
    server = find_redis_server()
    repository, tag = "tablestream-test-redis", hashlib.sha256(server.read_bytes()).hexdigest()[:12]
    if not client.images.list(f"{repository}:{tag}"):
        changes = ["ENV PATH=/usr/bin LD_LIBRARY_PATH=/libraries", "WORKDIR /data"]
        client.api.import_image_from_data(_file_system(server), repository=repository, tag=tag, changes=changes)
    return f"{repository}:{tag}"


def _file_system(server):
    """Return a tar of the server, its libraries and the folders that it writes to."""
    linked = subprocess.run(["ldd", server], capture_output=True, text=True, check=True).stdout
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w", dereference=True) as tar:
        tar.add(server, "usr/bin/redis-server")
        for name, path in re.findall(r"^\s*(?:(\S+) => )?(/.+) \(0x", linked, re.MULTILINE):
            # Only the loader is looked for under a full path.
            tar.add(path, str(Path("/libraries", name or path)))
        for name in ("data", "tmp"):
            folder = tarfile.TarInfo(name)
            folder.type, folder.mode = tarfile.DIRTYPE, 0o1777
            tar.addfile(folder)
    return archive.getvalue()
