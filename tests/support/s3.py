"""A real S3 server on loopback: SeaweedFS. It keeps its data and its port when it is killed and started again."""

import os
import secrets
import signal
import time

from obstore.exceptions import BaseError
from obstore.store import S3Store

from tablestream.runtime.embedded.children import Child
from tests.support.ports import free_port
from tests.support.programs import program

BUCKET = "tablestream"


class S3Server:
    """`variables` are what a process needs to use it. Without them, obstore would ask a cloud's metadata service."""

    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self._weed = program("weed")
        ports = {
            f"{part}.port{kind}": free_port() for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
        }
        self.port = ports["s3.port"]
        self._master = f"127.0.0.1:{ports['master.port']}.{ports['master.port.grpc']}"
        self.variables = {
            "AWS_ACCESS_KEY_ID": secrets.token_hex(10),
            "AWS_SECRET_ACCESS_KEY": secrets.token_hex(20),
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_REGION": "us-east-1",
            "AWS_ALLOW_HTTP": "true",
        }
        flags = ports | {"dir": folder, "ip": "127.0.0.1", "ip.bind": "127.0.0.1", "s3.port.iceberg": 0}
        flags |= {"master.telemetry": "false", "master.volumeSizeLimitMB": 64, "master.electionTimeout": "500ms"}
        flags |= {"filer.localSocket": "filer.sock", "s3.localSocket": "s3.sock"}
        command = [self._weed, "server", "-s3", *(f"-{name}={value}" for name, value in flags.items())]
        self._child = Child("SeaweedFS", command, folder / "weed.log", env=os.environ | self.variables, cwd=folder)

    def __enter__(self):
        self._child.start()
        try:
            for _ in range(2):  # The first write makes the bucket, and the next waits for its volumes.
                self._wait(lambda: self.bucket().put("ready", b"yes"))
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.kill()

    def bucket(self, prefix=None):
        config = {name.lower(): value for name, value in self.variables.items() if name != "AWS_ALLOW_HTTP"}
        options = {"client_options": {"allow_http": True, "timeout": "5s"}, "retry_config": {"max_retries": 0}}
        return S3Store(BUCKET, prefix=prefix, config=config, **options)

    def pause(self):
        os.kill(self._child.pid, signal.SIGSTOP)

    def unpause(self):
        os.kill(self._child.pid, signal.SIGCONT)

    def kill(self):
        self._child.kill()

    def start(self):
        self._child.start()
        self._wait(lambda: self.bucket().get("ready").bytes())

    def _wait(self, attempt):
        deadline = time.monotonic() + 90
        while True:
            try:
                return attempt()
            except (BaseError, FileNotFoundError):
                assert self._child.alive and time.monotonic() < deadline, self._child.last_lines()
                time.sleep(0.1)
