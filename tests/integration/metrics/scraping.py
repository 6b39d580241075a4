"""Reads a replica's metrics as Prometheus does."""

import asyncio
import http.client
from contextlib import closing

from prometheus_client.parser import text_string_to_metric_families

from tests.support.ports import free_port
from tests.support.stack import HOST, eventually


def declarations(text):
    """Return a line for each of our metrics in a scrape: its name, type, labels, bucket bounds and help."""
    lines = set()
    for family in text_string_to_metric_families(text):
        labels = sorted({label for sample in family.samples for label in sample.labels})
        bounds = dict.fromkeys(sample.labels["le"] for sample in family.samples if "le" in sample.labels)
        if family.name.startswith("tablestream_"):
            lines.add(" | ".join([family.name, family.type, ",".join(labels), ",".join(bounds), family.documentation]))
    return lines


class Scraper:
    def __init__(self):
        self.port = free_port()

    async def text(self):
        def get():
            with closing(http.client.HTTPConnection(HOST, self.port, timeout=60)) as connection:
                connection.request("GET", "/metrics")
                return connection.getresponse().read().decode()

        return await asyncio.to_thread(get)

    async def samples(self):
        return [sample for family in text_string_to_metric_families(await self.text()) for sample in family.samples]

    async def value(self, name, **labels):
        """Return the sum of the series that have these labels; None if there is none."""
        samples = [sample for sample in await self.samples() if sample.name == f"tablestream_{name}"]
        values = [sample.value for sample in samples if labels.items() <= sample.labels.items()]
        return sum(values) if values else None

    async def until(self, name, wanted, **labels):
        """Wait until a value is `wanted`, or satisfies it."""

        async def reached():
            value = await self.value(name, **labels)
            return value is not None and wanted(value) if callable(wanted) else value == wanted

        await eventually(reached)
