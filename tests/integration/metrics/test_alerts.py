"""The alert rules and the manual name the metrics that there are."""

import re
import shutil
import subprocess
from pathlib import Path

from tablestream.engine.domain.errors import EngineReason
from tablestream.scoring.domain.errors import ScoringReason
from tests.integration.metrics.scraping import Scraper
from tests.support.prerequisites import missing

ROOT = Path(__file__).resolve().parents[3]
RULES = (ROOT / "deploy" / "alerts.yml").read_text("utf-8")
MANUAL = (ROOT / "docs" / "monitoring.md").read_text("utf-8")
METRIC = re.compile(r"tablestream_[a-z_]+")


async def test_the_rules_name_only_real_series_and_the_manual_names_every_metric(stack):
    scraper = Scraper()
    archive = (stack.folder / "archive").as_uri()
    await stack.start("matchmaking", "scoring", "lanterns", metrics_port=scraper.port, archive_url=archive)
    for probe in ("store_up", "broker_up"):
        await scraper.until(probe, 1)
    samples = await scraper.samples()
    assert set(METRIC.findall(RULES)) <= {sample.name for sample in samples}
    reasons = {reason for found in re.findall(r'reason=~?"([^"]+)"', RULES) for reason in found.split("|")}
    appear_when_counted = {EngineReason.ARCHIVE_DAMAGED.name, ScoringReason.LEDGER_DAMAGED.name}
    assert reasons - {sample.labels.get("reason") for sample in samples} == appear_when_counted
    serving = {sample.labels["component"] for sample in samples if sample.name == "tablestream_serving"}
    assert serving == {"matchmaking", "scoring", "lanterns"}
    assert set(METRIC.findall(MANUAL)) == set(re.findall(r"# TYPE (tablestream_\w+)", await scraper.text()))


def test_each_alert_fires_on_its_fault_and_none_on_a_healthy_server():
    if not shutil.which("promtool"):
        missing("Prometheus's promtool, on PATH")
    cases = Path(__file__).with_name("alert_cases.yml")
    done = subprocess.run(["promtool", "test", "rules", cases], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"value: {RULES.count('- alert:') - 1}}}" in cases.read_text("utf-8")
