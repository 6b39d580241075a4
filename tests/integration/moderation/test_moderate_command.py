"""`tablestream moderate`."""

import asyncio
import json

from typer.testing import CliRunner

from tablestream.cli.main import build_app
from tests.support.stack import refusal


async def test_an_operator_or_an_app_works_through_the_reports(scene):
    stack, ada = scene.club.stack, scene.ada

    async def moderate(*words):
        words = ["moderate", *words, "--server", stack.address]
        options = {"env": stack.environment(), "catch_exceptions": False}
        return (await asyncio.to_thread(CliRunner().invoke, build_app(["moderate"]), words, **options)).stdout

    rude, mild = [
        (await scene.bo.ReportChatMessage(**await scene.say(ada, text), reason="insult")).report
        for text in ("rude", "mild")
    ]
    listed = await moderate("reports")
    assert f"'ada' ({ada.id}) said: rude\n  'Player 0' ({scene.bo.id}) reports it: insult\n{mild.id}" in listed

    await moderate("uphold", rude.id, "--silence")
    await moderate("dismiss", mild.id)

    assert await scene.read(scene.bo) == ["mild"]
    assert (await refusal(scene.say(ada, "more"))).reason == "SILENCED"
    assert await moderate("reports") == "There are no open reports.\n"
    assert "upheld by an operator" in await moderate("reports", "--all")
    for_app = await moderate("reports", "--json", "--credential", scene.site.credential)
    assert [json.loads(line)["id"] for line in for_app.splitlines()] == [rude.id, mild.id]
    assert ada.id in await moderate("silences")
    assert "may chat again" in await moderate("unsilence", ada.id)
