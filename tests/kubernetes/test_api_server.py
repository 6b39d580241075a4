"""The chart on a real API server, with no nodes: admission, and what upgrades keep."""

import json
import secrets
import ssl
import subprocess
import time
from contextlib import closing, suppress
from http.client import HTTPSConnection

import pytest

from tablestream.runtime.embedded.children import Child
from tests.kubernetes.chart import PRODUCTION, Objects, container_of, helm
from tests.support.ports import free_ports
from tests.support.programs import program

KINDS = {"Deployment": "apis/apps/v1", "CronJob": "apis/batch/v1", "Secret": "api/v1", "Service": "api/v1"}


class ApiServer:
    def __init__(self, folder, port):
        self.port, self.token, self.certificate = port, secrets.token_hex(16), folder / "apiserver.crt"

    def call(self, method, path, body=None):
        trust = ssl.create_default_context(cafile=self.certificate)
        headers = {"authorization": f"Bearer {self.token}", "content-type": "application/json"}
        with closing(HTTPSConnection("127.0.0.1", self.port, context=trust, timeout=60)) as connection:
            connection.request(method, path, body and json.dumps(body), headers)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def is_ready(self):
        with suppress(OSError):
            return self.call("GET", "/readyz")[0] == 200


class Namespace:
    """One that enforces the `restricted` level."""

    def __init__(self, server):
        self.server, self.name = server, f"test-{secrets.token_hex(4)}"
        metadata = {"name": self.name, "labels": {"pod-security.kubernetes.io/enforce": "restricted"}}
        assert server.call("POST", "/api/v1/namespaces", {"metadata": metadata})[0] == 201

    def deploy(self, values):
        """Install or upgrade, and return what the server then holds."""
        server = self.server
        flags = ["--kube-apiserver", f"https://127.0.0.1:{server.port}", "--kube-ca-file", server.certificate]
        helm("upgrade", values, "--install", "--namespace", self.name, "--kube-token", server.token, *flags)
        return Objects(
            item | {"kind": kind}
            for kind, group in KINDS.items()
            for item in json.loads(server.call("GET", f"/{group}/namespaces/{self.name}/{kind.lower()}s")[1])["items"]
            if item["metadata"]["name"].startswith("tablestream")
        )

    def create_pod(self, name, template):
        pod = template | {"metadata": template["metadata"] | {"name": name}}
        return self.server.call("POST", f"/api/v1/namespaces/{self.name}/pods?fieldValidation=Strict", pod)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder, (port, *etcd_ports) = tmp_path_factory.mktemp("apiserver"), free_ports(3)
    server, key = ApiServer(folder, port), folder / "accounts.key"
    clients, peers = (f"http://127.0.0.1:{each}" for each in etcd_ports)
    subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
    (folder / "tokens").write_text(f"{server.token},tester,1,system:masters\n")
    etcd = {"listen-client-urls": clients, "advertise-client-urls": clients, "listen-peer-urls": peers}
    apiserver = {
        "etcd-servers": clients,
        "bind-address": "127.0.0.1",
        "advertise-address": "127.0.0.1",
        "secure-port": port,
        "cert-dir": folder,
        "endpoint-reconciler-type": "none",
        "service-cluster-ip-range": "10.96.0.0/24",
        "token-auth-file": folder / "tokens",
        "service-account-issuer": "https://issuer.example",
        "service-account-key-file": key,
        "service-account-signing-key-file": key,
    }
    children = [
        Child(name, [program(name), *(f"--{flag}={value}" for flag, value in flags.items())], folder / name, cwd=folder)
        for name, flags in {"etcd": etcd, "kube-apiserver": apiserver}.items()
    ]
    try:
        for child in children:
            child.start()
        deadline = time.monotonic() + 120
        while not server.is_ready():
            for child in children:
                assert child.alive, child.log.read_text()
            assert time.monotonic() < deadline
            time.sleep(0.1)
        yield server
    finally:
        for child in children:
            child.kill()


@pytest.mark.parametrize(("values", "count"), [({}, 14), (PRODUCTION, 13)], ids=["default", "production"])
def test_every_pod_is_admitted_at_the_restricted_level_and_a_lax_one_is_not(server, values, count):
    namespace = Namespace(server)
    pods = namespace.deploy(values).pods
    answers = [namespace.create_pod(name, pod) for name, pod in pods.items()]
    assert [text for status, text in answers if status != 201] == []
    assert len(answers) == count

    del container_of(pods["bots"])["securityContext"]["capabilities"]
    status, text = namespace.create_pod("lax", pods["bots"])
    assert (status, "violates PodSecurity" in text) == (403, True)


def test_upgrades_keep_secrets_and_replace_only_the_pods_whose_keys_change(server):
    def data(objects):
        return {name: secret["data"] for name, secret in objects.of("Secret").items()}

    namespace = Namespace(server)
    first = namespace.deploy({})
    rotating = namespace.deploy({"signingKeys": {"accepted": ["key-2"]}})
    keys = data(rotating)["signing-keys"]
    assert data(rotating) == data(first) | {"signing-keys": data(first)["signing-keys"] | {"key-2": keys["key-2"]}}
    assert keys["key-1"] != keys["key-2"]
    replaced = {name for name, pod in rotating.pods.items() if pod != first.pods[name]}
    assert replaced == {"matchmaking", "scoring", "engine-elgrande", "engine-lotr", "admin"}

    renamed = {"tls": {"names": ["games.example"]}}
    last = namespace.deploy({"signingKeys": {"active": "key-2"}, "proxy": renamed, "stopped": True})
    assert data(last)["signing-keys"] == {"key-2": keys["key-2"]}
    assert {name for name in data(last) if data(last)[name] != data(first)[name]} == {"signing-keys", "proxy-tls"}
    assert set(last.of("Deployment")) == {"admin", "redis", "broker"}
    assert last.of("CronJob")["backup"]["spec"]["suspend"]
    assert last.of("Service")["proxy"] == first.of("Service")["proxy"]
