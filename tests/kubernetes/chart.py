"""Runs Helm on the chart, and reads what it renders."""

import json
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from tests.support.programs import program

CHART = Path(__file__).parents[2] / "deploy" / "helm" / "tablestream"
COMPONENT = "app.kubernetes.io/component"

PRODUCTION = {
    "titles": ["elgrande", "lotr", "third_title"],
    "signingKeys": {"existingSecret": "keys", "active": "new", "accepted": ["old"]},
    "redis": {"existingSecret": "stores", "existingSecretKey": "log"},
    "broker": {"url": "rediss://:secret@broker.example:6380"},
    "archive": {
        "url": "s3://bucket/games",
        "env": {"AWS_REGION": "eu-west-1"},
        "existingSecret": "bucket",
        "serviceAccountAnnotations": {"identity.example/role": "archivist"},
        "podLabels": {"identity.example/use": "true"},
    },
    "defaults": {"autoscaling": {"enabled": True}, "nodeSelector": {"pool": "games"}},
    "proxy": {"service": {"type": "LoadBalancer"}, "tls": {"existingSecret": "certificate"}},
    "ingress": {"className": "edge", "web": {"host": "games.example"}, "grpc": {"host": "grpc.games.example"}},
    "networkPolicy": {"brokerEgress": [{"to": [{"ipBlock": {"cidr": "192.0.2.7/32"}}], "ports": [{"port": 6380}]}]},
}


class HelmError(Exception):
    pass


def helm(command, values, *flags):
    """Run a command for the release `tablestream`. Helm gets none of the developer's clusters or settings."""
    line = [program("helm"), command, "tablestream", CHART, "--values", "-", *map(str, flags)]
    with TemporaryDirectory() as home:
        done = subprocess.run(line, input=json.dumps(values), env={"HOME": home}, capture_output=True, text=True)
    if done.returncode:
        raise HelmError(done.stderr)
    return done.stdout


def render(values):
    return Objects(yaml.load_all(helm("template", values), getattr(yaml, "CSafeLoader", yaml.SafeLoader)))


class Objects(list):
    def of(self, kind):
        """Return the objects of a kind, by their names without the release's."""
        return {each["metadata"]["name"].removeprefix("tablestream-"): each for each in self if each["kind"] == kind}

    @property
    def pods(self):
        """Every pod's template, by its component."""
        specs = [each["spec"] for each in self.of("Deployment").values()]
        specs += [each["spec"]["jobTemplate"]["spec"] for each in self.of("CronJob").values()]
        return {spec["template"]["metadata"]["labels"][COMPONENT]: spec["template"] for spec in specs}


def container_of(pod):
    (container,) = pod["spec"]["containers"]
    return container


def selects(labels, pod):
    return labels.items() <= pod["metadata"]["labels"].items()
