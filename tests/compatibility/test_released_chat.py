"""Chat that a release's engine stores can be exported and erased, and a release's SDK passes over a removal."""

import asyncio
from pathlib import Path

import pytest

from tablestream.infra.auth.callers import Role
from tablestream.moderation.personal_data import ChatData
from tests.compatibility.test_mixed_replicas import TITLE, released
from tests.support.matches import EngineClient, player
from tests.support.release import RELEASES, ask, released_source
from tests.support.stack import eventually


@pytest.mark.parametrize("commit", RELEASES, ids=lambda commit: commit[:7])
async def test_what_a_released_engine_stored_is_erased_and_a_released_client_reads_the_rest(stack, commit):
    await stack.start(TITLE)
    old, data = await released(stack, commit, "engine", "--title", TITLE), ChatData(await stack.store())
    await eventually(data.speakers._release_is_running)
    match = await EngineClient(stack, TITLE).create()
    for seat, text in enumerate(("erased", "kept")):
        await match.on(old).control(seat, "chat", {"text": text})
    assert [each.message.text for each in (await data.export(player(0))).messages] == ["erased"]

    await data.erase(player(0))

    await match.control(match.service, "end", {"abort": True})
    script, token = Path(__file__).with_name("released_chat.py"), stack.token(Role.PLAYER, player(1))
    for address in (stack.address, old.address):
        question = {"address": address, "token": token, "title": TITLE, "match_id": match.id}
        assert await asyncio.to_thread(ask, released_source(commit), script, question) == ["kept"]
