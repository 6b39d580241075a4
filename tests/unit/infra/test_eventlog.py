import re

import pytest

from tablestream.infra.errors import CommonReason, Refusal
from tablestream.infra.eventlog import conflicts
from tablestream.infra.eventlog.conflicts import ATTEMPTS, ConflictRetry
from tablestream.infra.eventlog.idempotency import Receipt
from tablestream.infra.eventlog.paging import cursor_in, page_of, token_for


@pytest.fixture
def pauses(monkeypatch):
    slept = []

    async def sleep(seconds):
        slept.append(seconds)

    monkeypatch.setattr(conflicts.asyncio, "sleep", sleep)
    return slept


async def test_the_first_conflict_is_retried_at_once_and_the_last_is_refused(pauses):
    retry = ConflictRetry(CommonReason.STORE_FULL)
    await retry.pause()
    assert pauses == []
    for _ in range(ATTEMPTS - 2):
        await retry.pause()
    with pytest.raises(Refusal) as raised:
        await retry.pause()
    assert (raised.value.reason, len(pauses)) == ("STORE_FULL", ATTEMPTS - 2)


async def test_a_retry_with_no_reason_goes_on_and_its_pauses_stop_growing(pauses):
    retry = ConflictRetry()
    for _ in range(10 * ATTEMPTS):
        await retry.pause()
    assert 0.1 < max(pauses) <= 0.2


async def test_a_retry_without_pauses_never_sleeps_and_still_gives_up(pauses):
    retry = ConflictRetry(CommonReason.STORE_FULL, pauses=False)
    with pytest.raises(Refusal):
        for _ in range(ATTEMPTS):
            await retry.pause()
    assert pauses == []


def test_a_request_repeats_one_with_its_content_and_is_refused_beside_any_other():
    receipt = Receipt(b"key", b"content")
    assert (receipt.repeats(None), receipt.repeats(b"content")) == (False, True)
    with pytest.raises(Refusal, match="already used"):
        receipt.repeats(b"other")


def test_a_token_gives_its_cursor_back_to_its_own_list():
    assert cursor_in(token_for("7f ann!", "board"), "board") == "7f ann!"
    assert cursor_in("12", re.compile("[0-9]+")) == "12"
    assert cursor_in("", "board") == ""


@pytest.mark.parametrize("scope", ["board", re.compile("[0-9]{1,9}")])
@pytest.mark.parametrize("token", [token_for("1", "hall"), "é", "=", "٣", "1\n", "-1", "9" * 9000])
def test_any_other_token_is_refused(token, scope):
    with pytest.raises(Refusal) as raised:
        cursor_in(token, scope)
    assert raised.value.metadata["field"] == "page_token"


@pytest.mark.parametrize("length", [0, 1, 3, 4, 7])
def test_pages_hold_every_item_once_and_the_last_has_no_token(length):
    pages = [page_of(range(length), 3, "")]
    while token := pages[-1][1]:
        pages.append(page_of(range(length), 3, token))
    assert [item for items, _ in pages for item in items] == list(range(length))
    assert len(pages) == max(1, -(-length // 3))
