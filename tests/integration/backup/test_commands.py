"""The commands, on the data folder of `tablestream up`."""

from contextlib import contextmanager

from tablestream.api.v1.players_pb2 import RenamePlayerRequest
from tablestream.client import AsyncClient
from tablestream.runtime.operator import is_running, operator_settings
from tests.integration.backup.stores import command
from tests.support.stack import eventually

NO_SETTINGS = dict.fromkeys(["redis_url", "broker_url", "signing_key", "address", "key_prefix", "partitions"])


@contextmanager
def up(stack, data):
    child = stack.spawn("up", "--data", str(data), "--port", "0", "--http-port", "0", **NO_SETTINGS)
    try:
        yield child
    finally:
        child.stop(30)


async def test_a_running_data_folder_is_backed_up_and_restored_into_a_new_one(stack, file):
    old, new = stack.folder / "old", stack.folder / "new"
    with up(stack, old):
        await eventually(lambda: is_running(old), 120)
        async with AsyncClient(operator_settings(old).address) as client:
            player, credential = await client.register("Ada"), client.credential
        done = await command(stack, "backup", file, "--data", old, **NO_SETTINGS)
        assert done.stdout.startswith(f"Wrote {file}"), done.stderr
        refused = await command(stack, "restore", file, "--data", old, **NO_SETTINGS)
        assert "Another Tablestream is using the data folder" in refused.stderr

    done = await command(stack, "restore", file, "--data", new, **NO_SETTINGS)
    assert "accounts (1), results (0) and matches (0, with 0 running)" in done.stdout, done.stderr
    stopped = await command(stack, "backup", file, "--data", new, **NO_SETTINGS)
    assert stopped.returncode == 0, stopped.stderr
    with up(stack, new):
        await eventually(lambda: is_running(new), 120)
        async with AsyncClient(operator_settings(new).address, credential=credential) as client:
            renamed = await client.matchmaking.RenamePlayer(RenamePlayerRequest(display_name="Ada L"))
    assert renamed.player.id == player.id
