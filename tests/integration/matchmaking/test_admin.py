"""`tablestream admin`, as an operator types it."""

import asyncio
import json
import sys

from tablestream.infra.eventlog.streams import FIELD
from tablestream.infra.redis import published
from tablestream.runtime.operator import record_running
from tests.support.stack import eventually, refusal


async def admin(club, *arguments, **environment):
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "tablestream", "admin", *arguments),
        env=club.stack.environment(**environment),
        cwd=club.stack.folder,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
    )
    out, err = await process.communicate()
    return process.returncode, out.decode(), err.decode()


async def test_an_operator_issues_revokes_and_reissues_a_credential(club):
    await club.open()
    issued = json.loads((await admin(club, "issue", "app", "Café Meeple", "--json", redis_url=None))[1])
    account = (await club.anybody.RefreshToken(credential=issued["credential"])).account
    assert (account.id, account.display_name, issued["role"]) == (issued["id"], "Café Meeple", "app")
    assert "Café Meeple" in (await admin(club, "revoke", account.id))[1]
    await refusal(club.anybody.RefreshToken(credential=issued["credential"]))
    again = (await admin(club, "reissue", account.id))[1].splitlines()[-1]
    assert (await club.anybody.RefreshToken(credential=again)).account == account


async def test_a_ban_works_with_a_data_folder_and_is_lifted_with_an_operators_credential(club):
    await club.open()
    ada, operator, folder = await club.player(), await club.account("OPERATOR"), club.stack.folder
    record_running(folder, {name: club.stack.settings[name] for name in ("address", "signing_key")})
    assert (await admin(club, "ban", ada.id, "--data", str(folder), signing_key=None, address=None))[0] == 0
    assert (await refusal(ada.table())).reason == "BANNED"
    assert (await admin(club, "unban", ada.id, "--credential", operator.credential, signing_key=None))[0] == 0
    assert (await ada.table()).id


async def test_rebuild_brings_back_a_lost_lobby(club):
    await club.open()
    ada, store = await club.player(), await club.store()
    table = await ada.table()
    for key in await club.keys("*:states") + await club.keys("{lobby}:*:index:*"):
        await store.redis.delete(key)
    code, out, _ = await admin(club, "rebuild", signing_key=None)
    assert (code, "accounts (1), tables (1)" in out, "results (0)" in out) == (0, True, True)
    assert list((await ada.ListTables()).tables) == [table]


async def test_a_mistake_gets_one_plain_sentence(club):
    await club.open()
    assert await admin(club, "ban", "p_nobody") == (1, "", "There is no such account.\n")
    code, _, err = await admin(club, "ban", "p_nobody", signing_key=None)
    assert (code, err.count("\n"), "TABLESTREAM_SIGNING_KEY" in err) == (1, 1, True)


async def test_an_operator_lists_retries_and_deletes_what_scoring_set_aside(club):
    await club.open("scoring")
    store = await club.store()
    await store.redis.xadd(published.outbox(store, 0), {FIELD: b"\xff"}, id="7-0")

    async def taken():
        return not await store.redis.xlen(published.outbox(store, 0))

    await eventually(taken)
    problem = "The entry isn't a protobuf `FinishedMatch`.\n"
    listed = (await admin(club, "set-aside"))[1]
    assert (listed.split()[0], listed.partition("UTC  ")[2]) == ("0-7-0", problem)
    assert await admin(club, "set-aside", "--retry", "0-7-0") == (1, "", problem)
    assert await admin(club, "set-aside", "--delete", "0-7-0") == (0, "Deleted entry 0-7-0.\n", "")
    assert await admin(club, "set-aside") == (0, "Nothing is set aside.\n", "")
