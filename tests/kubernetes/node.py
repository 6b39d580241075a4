"""Runs rendered pods as plain processes, in place of a kubelet and the cluster's DNS.

Each pod has an address of its own in 127.0.0.0/8, and a folder for each mount. Its commands, variables and files are
the rendered ones, with those put in for `0.0.0.0`, mount paths and Services' names.
"""

import asyncio
import os
import re
import secrets
import socket
import subprocess
import sys
from base64 import b64decode
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from tablestream.runtime.embedded.binary import find_redis_server
from tablestream.runtime.embedded.children import Child
from tests.kubernetes.chart import container_of, render, selects
from tests.support.programs import program
from tests.support.stack import eventually


class Node:
    def __init__(self, folder, values, own_secrets):
        network = f"127.{1 + secrets.randbelow(254)}.{secrets.randbelow(256)}"
        self.proxy_address, addresses = f"{network}.1", (f"{network}.{number}" for number in range(2, 255))
        objects = render(values | {"proxy": {"replicas": 1, "tls": {"names": [self.proxy_address]}}})
        self.folder, self.objects, self.pods = folder, objects, {}
        self.data = {("secret", name): data for name, data in own_secrets.items()}
        for each in objects:
            name = each["metadata"]["name"]
            if each["kind"] == "Secret":
                self.data["secret", name] = {key: b64decode(value).decode() for key, value in each["data"].items()}
            elif each["kind"] == "ConfigMap":
                self.data["configMap", name] = each["data"]
        for name, template in objects.pods.items():
            count = objects.of("Deployment")[name]["spec"]["replicas"] if name != "backup" else 1
            self.pods[name] = [
                Pod(self, template, self.proxy_address if name == "proxy" else next(addresses)) for _ in range(count)
            ]
        self._install_programs()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for pod in self.all(*self.pods):
            if pod.child:
                pod.child.kill()

    def all(self, *names):
        return [pod for name in names for pod in self.pods[name]]

    def behind(self, service):
        return [pod for pod in self.all(*self.pods) if selects(service["spec"]["selector"], pod.template)]

    def start(self, *names):
        """Start those components' pods. Once they are ready, enter them in DNS."""
        for pod in self.all(*names):
            pod.start()

        async def ready():
            for pod in self.all(*names):
                await eventually(pod.is_ready, 120)

        asyncio.run(ready())
        for service in self.objects.of("Service").values():
            if service["spec"].get("clusterIP") == "None":
                record = "{name}.{namespace}.svc.cluster.local".format(**service["metadata"])
                lines = [f"{pod.address} STREAM\n" for pod in self.behind(service) if pod.child]
                (self.folder / "dns" / record).write_text("".join(lines))

    def _install_programs(self):
        redis = find_redis_server()
        # As root, nginx would turn its workers into a user who can't enter the test's folder.
        stay = "-g 'user root root;'" if os.getuid() == 0 else ""
        alias = """awk -v name="$2" '$1 == name { print $2 }' $HOSTALIASES"""
        scripts = {
            "getent": f'cat "{self.folder}/dns/$({alias})" 2>/dev/null',
            "nginx": f'exec "{program("nginx")}" {stay} "$@"',
            "redis-server": f'exec "{redis}" "$@"',
            "redis-cli": f'exec "{redis.with_name("redis-cli")}" -h "$POD_IP" "$@"',
        }
        for name in ("dns", "bin"):
            (self.folder / name).mkdir(parents=True)
        for name, script in scripts.items():
            (self.folder / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
            (self.folder / "bin" / name).chmod(0o755)


class Pod:
    def __init__(self, node, template, address):
        self.node, self.template, self.address, self.child = node, template, address, None
        self.container, self.folder = container_of(template), node.folder / address
        self.ports = {port["name"]: port["containerPort"] for port in self.container.get("ports", ())}
        volumes = {volume["name"]: volume for volume in template["spec"]["volumes"]}
        self._volumes = {mount["mountPath"]: volumes[mount["name"]] for mount in self.container["volumeMounts"]}
        self.mounts = {path: self._place(volume) for path, volume in self._volumes.items()}

    @property
    def command(self):
        return [*self.container.get("command", ["tablestream"]), *self.container.get("args", ())]

    def start(self):
        self._mount()
        command, env = [*map(self._localise, self.command)], self._environment()
        self.child = Child(self.address, command, self.folder / "log", env=env, cwd=self.mounts["/tmp"])
        self.child.start()

    def run(self, *command):
        """Run a command to its end, as `kubectl exec` does."""
        self._mount()
        command, env = [*map(self._localise, command)], self._environment()
        return subprocess.run(command, env=env, cwd=self.mounts["/tmp"], capture_output=True, text=True, timeout=120)

    def get(self, port, path):
        with closing(HTTPConnection(self.address, self.ports[port], timeout=30)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def is_ready(self):
        assert self.child.alive, self.child.log.read_text()
        return all(self.passes(kind) for kind in ("startupProbe", "readinessProbe") if kind in self.container)

    def passes(self, kind):
        try:
            match self.container[kind]:
                case {"exec": {"command": command}}:
                    return self.run(*command).returncode == 0
                case {"httpGet": {"port": port, "path": path}}:
                    return self.get(port, path)[0] == 200
                case {"tcpSocket": {"port": port}}:
                    socket.create_connection((self.address, self.ports[port]), 30).close()
                    return True
                case {"grpc": {"port": port}}:
                    with grpc.insecure_channel(f"{self.address}:{port}", [("grpc.enable_http_proxy", 0)]) as channel:
                        answer = HealthStub(channel).Check(HealthCheckRequest(), timeout=30)
                    return answer.status == HealthCheckResponse.SERVING
        except (OSError, grpc.RpcError):
            return False

    def _place(self, volume):
        claim = volume.get("persistentVolumeClaim")
        return self.node.folder / claim["claimName"] if claim else self.folder / volume["name"]

    def _mount(self):
        for path, volume in self._volumes.items():
            if self.mounts[path].exists():
                continue
            self.mounts[path].mkdir(parents=True)
            for source in volume.get("projected", {}).get("sources", ()):
                ((kind, named),) = source.items()
                data = self.node.data[kind, named["name"]]
                for item in named.get("items") or [{"key": key, "path": key} for key in data]:
                    text = data[item["key"]]
                    (self.mounts[path] / item["path"]).write_text(text if kind == "secret" else self._localise(text))

    def _environment(self):
        env = {}
        for variable in self.container.get("env", ()):
            if secret := variable.get("valueFrom", {}).get("secretKeyRef"):
                value = self.node.data["secret", secret["name"]][secret["key"]]
            else:
                value = re.sub(r"\$\((\w+)\)", lambda found: env[found[1]], variable["value"])
            env[variable["name"]] = self._localise(value)
        path = os.pathsep.join(map(str, [self.node.folder / "bin", Path(sys.executable).parent, os.environ["PATH"]]))
        return env | {"PATH": path, "HOME": str(self.mounts["/tmp"]), "POD_IP": self.address}

    def _localise(self, text):
        text = re.sub(rf"(?<![\w.])({'|'.join(self.mounts)})\b", lambda found: str(self.mounts[found[0]]), text)
        text = re.sub(r"\blisten (?=\d)", f"listen {self.address}:", text.replace("0.0.0.0", self.address))
        return re.sub(r"\btablestream-([a-z-]+):(\d+)", self._resolve, text)

    def _resolve(self, found):
        service = self.node.objects.of("Service")[found[1]]
        (port,) = (port for port in service["spec"]["ports"] if port["port"] == int(found[2]))
        return f"{self.node.behind(service)[0].address}:{port.get('targetPort', port['port'])}"
