"""What the chart gives to whom, and which values it refuses."""

import json
import re
import tomllib
from ipaddress import ip_network

import pytest
import yaml

from tablestream.runtime.settings_check import setting_names
from tests.kubernetes.chart import CHART, PRODUCTION, HelmError, container_of, render, selects

ENGINES = {"engine-elgrande", "engine-lotr"}
SERVICES = {"matchmaking", "scoring", *ENGINES}
WORKERS = {"bots", "timeouts", "webhooks", "reviews"}


@pytest.fixture(scope="module")
def default():
    return render({})


@pytest.fixture(scope="module")
def production():
    return render(PRODUCTION | {"titles": ["elgrande", "lotr"]})


def variables(pod):
    return {each["name"]: each.get("value") for each in container_of(pod).get("env", ())}


def allows(objects, direction, pod, peer, port):
    """Read network policies as a cluster does. `peer` is a pod, or else an address outside, as a block."""

    def within(cidr):
        return cidr and ip_network(peer).subnet_of(ip_network(cidr))

    def matches(named):
        if isinstance(peer, str):
            block = named.get("ipBlock", {})
            return within(block.get("cidr")) and not any(map(within, block.get("except", ())))
        return "ipBlock" not in named and selects(named.get("podSelector", {}).get("matchLabels", {}), peer)

    side = {"ingress": "from", "egress": "to"}[direction]
    specs = [each["spec"] for each in objects.of("NetworkPolicy").values()]
    specs = [spec for spec in specs if direction.title() in spec["policyTypes"]]
    specs = [spec for spec in specs if selects(spec["podSelector"]["matchLabels"], pod)]
    return not specs or any(
        (not rule.get(side) or any(map(matches, rule[side])))
        and (not rule.get("ports") or port in [each["port"] for each in rule["ports"]])
        for spec in specs
        for rule in spec[direction] or ()
    )


def test_the_chart_has_the_projects_version_and_titles():
    project = tomllib.loads((CHART.parents[2] / "pyproject.toml").read_text())["project"]
    chart, values = (yaml.safe_load((CHART / name).read_text()) for name in ("Chart.yaml", "values.yaml"))
    assert chart["version"] == chart["appVersion"] == project["version"]
    assert values["titles"] == sorted(project["entry-points"]["tablestream.titles"])


def test_every_variable_is_a_real_setting(production):
    given = {name for pod in production.pods.values() for name in variables(pod) if name.startswith("TABLESTREAM_")}
    assert "TABLESTREAM_ARCHIVE_AFTER_SECONDS" in given
    assert given <= setting_names()


@pytest.mark.parametrize(
    ("mention", "holders"),
    [
        ('"keys"', {*SERVICES, "admin"}),
        ('"stores"', {*SERVICES, "admin", "backup"}),
        ('"tablestream-broker"', SERVICES | WORKERS),
        ('"certificate"', {"proxy"}),
        *(
            (mention, {*ENGINES, "admin", "backup"})
            for mention in ("s3://", '"bucket"', "AWS_REGION", '"tablestream-archive"', "identity.example/use")
        ),
    ],
)
def test_a_secret_goes_only_to_those_that_need_it(production, mention, holders):
    assert {name for name, pod in production.pods.items() if mention in json.dumps(pod)} == holders


def test_only_the_archives_service_account_has_the_workload_identity(production):
    accounts = production.of("ServiceAccount")
    assert [name for name, account in accounts.items() if "archivist" in json.dumps(account)] == ["archive"]


def test_network_policies_allow_just_the_connections_that_are_needed(default):
    pods, callers = default.pods, {}
    for name, pod in pods.items():
        for port in container_of(pod).get("ports", ()):
            callers[name, port["name"]] = {
                caller
                for caller, peer in pods.items()
                if allows(default, "ingress", pod, peer, port["containerPort"])
                and allows(default, "egress", peer, pod, port["containerPort"])
            }
    unconfined = {*SERVICES, "admin", "backup"}
    assert callers == {
        ("redis", "redis"): unconfined,
        ("broker", "redis"): SERVICES | WORKERS,
        ("proxy", "https"): unconfined,
        ("proxy", "internal"): {*SERVICES, *WORKERS, "gateway", "admin"},
        ("proxy", "probe"): SERVICES,
        **{(name, "grpc"): {"proxy"} for name in SERVICES},
        **{(name, "http"): {"proxy"} for name in (*ENGINES, "gateway")},
        **{(name, "metrics"): unconfined for name in (*SERVICES, "gateway")},
    }


def test_no_worker_or_gateway_reaches_a_log_outside_and_only_webhooks_reach_the_web(production):
    def reaching(block, port):
        return {name for name, pod in production.pods.items() if allows(production, "egress", pod, block, port)}

    log, web, broker = ("192.0.2.8/32", 6380), ("198.51.100.1/32", 443), ("192.0.2.7/32", 6380)
    assert reaching(*log) == reaching("10.0.0.1/32", 443) == {*SERVICES, "admin", "backup"}
    assert reaching(*web) - reaching(*log) == {"webhooks"}
    assert reaching(*broker) - reaching(*log) == WORKERS
    assert reaching("192.0.2.53/32", 53) == set(production.pods)


@pytest.mark.parametrize("webhooks", [{"enabled": False}, None], ids=["turned off", "an earlier chart's values"])
def test_without_their_workers_webhooks_are_refused(default, webhooks):
    pods = render({"webhooks": webhooks, "networkPolicy": {"webhookEgress": None}}).pods
    assert default.pods.keys() - pods.keys() == {"webhooks"}
    assert variables(pods["matchmaking"])["TABLESTREAM_MAX_WEBHOOKS"] == "0"
    assert "TABLESTREAM_MAX_WEBHOOKS" not in variables(default.pods["matchmaking"])


def test_reviews_get_little_cpu_with_an_earlier_charts_values_too(default):
    upgraded, fresh = (container_of(chart.pods["reviews"]) for chart in (render({"reviews": None}), default))
    assert (upgraded, fresh["resources"]["requests"]["cpu"]) == (fresh, "10m")


def test_only_the_proxys_public_port_is_open_to_the_outside(default):
    assert [
        (name, port["name"])
        for name, pod in default.pods.items()
        for port in container_of(pod).get("ports", ())
        if allows(default, "ingress", pod, "192.0.2.1/32", port["containerPort"])
    ] == [("proxy", "https")]


def test_a_section_overrides_the_defaults_and_a_title_overrides_its_section():
    objects = render(
        {
            "defaults": {"autoscaling": {"enabled": True}, "drainSeconds": 50},
            "engines": {"autoscaling": {"enabled": False}, "replicas": 3, "perTitle": {"lotr": {"replicas": 5}}},
            "gateway": {"drainSeconds": 0, "disruptionBudget": {"enabled": False}},
        }
    )
    counts = {name: each["spec"].get("replicas") for name, each in objects.of("Deployment").items()}
    fixed = {name: count for name, count in counts.items() if count}
    assert fixed == {"engine-elgrande": 3, "engine-lotr": 5, "admin": 1, "broker": 1, "redis": 1}
    assert set(objects.of("HorizontalPodAutoscaler")) == counts.keys() - fixed.keys()
    assert set(objects.of("PodDisruptionBudget")) == {*SERVICES, *WORKERS, "proxy"}
    assert {name for name, pod in objects.pods.items() if "lifecycle" in container_of(pod)} == {*SERVICES, "proxy"}
    assert container_of(objects.pods["scoring"])["lifecycle"]["preStop"]["exec"]["command"] == ["sleep", "50"]
    assert objects.pods["scoring"]["spec"]["terminationGracePeriodSeconds"] == 80


def test_settings_reach_processes_as_they_were_written():
    settings = {"TABLESTREAM_MAX_TICKETS": 1_000_000, "TABLESTREAM_OPEN_REGISTRATION": False}
    given = variables(render({"settings": settings}).pods["matchmaking"])
    assert [given[name] for name in settings] == ["1000000", "false"]


@pytest.mark.parametrize(("service", "trusted"), [("ClusterIP", "2"), ("LoadBalancer", "1")])
def test_an_ingress_is_trusted_only_if_it_is_the_one_way_in(service, trusted):
    objects = render({"ingress": {"web": {"host": "games.example"}}, "proxy": {"service": {"type": service}}})
    assert variables(objects.pods["gateway"])["TABLESTREAM_TRUSTED_PROXIES"] == trusted


def test_another_title_leaves_the_running_engines_as_they_are(default):
    more = render({"titles": ["a_first", "lotr", "elgrande"]}).pods
    assert {name for name, pod in more.items() if pod != default.pods.get(name)} == {"engine-a-first", "proxy"}


def test_a_new_url_replaces_the_pods_that_use_it():
    before, after = (render({"redis": {"url": f"redis://:{word}@log.example"}}).pods for word in ("old", "new"))
    assert {name for name in before if before[name] != after[name]} == {*SERVICES, "admin", "backup"}


def test_the_operator_gets_every_metrics_port_and_the_alerts():
    objects = render({"metrics": {"podMonitor": {"enabled": True}, "prometheusRule": {"enabled": True}}})
    monitor = objects.of("PodMonitor")["tablestream"]["spec"]
    assert {
        name: pod["metadata"]["labels"][monitor["jobLabel"]]
        for name, pod in objects.pods.items()
        for port in container_of(pod).get("ports", ())
        if selects(monitor["selector"]["matchLabels"], pod)
        and port["name"] == monitor["podMetricsEndpoints"][0]["port"]
    } == dict.fromkeys([*SERVICES, "gateway"], "tablestream")
    alerts = yaml.safe_load((CHART.parents[1] / "alerts.yml").read_text())
    assert objects.of("PrometheusRule")["tablestream"]["spec"] == alerts


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({"bots": {"replica": 3}}, "'replica' not allowed"),
        ({"engines": {"replicas": "many"}}, "/engines/replicas"),
        ({"titles": ["El Grande"]}, "/titles/0"),
        ({"titles": ["gateway"]}, "/titles/0"),
        ({"backup": {"keep": 0}}, "/backup/keep"),
        ({"redis": {"url": "log.example:6379"}}, "/redis/url"),
        ({"settings": {"AWS_SECRET_ACCESS_KEY": "x"}}, "'AWS_SECRET_ACCESS_KEY' not allowed"),
        ({"settings": {"TABLESTREAM_SIGNING_KEY": "x"}}, "settings can't hold TABLESTREAM_SIGNING_KEY"),
        ({"defaults": {"extraEnv": [{"name": "A"}]}}, "would reach workers"),
        ({"redis": {"url": "redis://log", "existingSecret": "log"}}, "not both"),
        ({"redis": {"url": "redis://:a@one:6379/0"}, "broker": {"url": "redis://one/1"}}, "the same server"),
        ({"redis": {"existingSecret": "one"}, "broker": {"existingSecret": "one"}}, "the same server"),
        ({"broker": {"url": "redis://broker"}}, "networkPolicy.brokerEgress"),
        ({"networkPolicy": {"webhookEgress": []}}, "networkPolicy.webhookEgress"),
        ({"archive": {"url": "file:///archive"}}, "archive.existingClaim"),
        ({"archive": {"url": "s3://key:secret@bucket/games"}}, "/archive/url"),
        ({"engines": {"perTitle": {"chess": {"replicas": 1}}}}, "chess, which isn't in titles"),
        ({"bots": {"autoscaling": {"enabled": True, "minReplicas": 9}}}, "For bots, autoscaling.minReplicas"),
        ({"ingress": {"web": {"host": "a.example"}, "grpc": {"host": "a.example"}}}, "must differ"),
    ],
)
def test_a_wrong_value_is_named(values, complaint):
    with pytest.raises(HelmError, match=re.escape(complaint)):
        render(values)


def test_the_manuals_examples_render():
    examples = re.findall(r"(?s)```yaml\n(.*?)```", (CHART.parents[2] / "docs" / "kubernetes.md").read_text())
    assert examples
    assert all(render(yaml.safe_load(example)).pods for example in examples)
