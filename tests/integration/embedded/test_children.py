import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tablestream.errors import PlainError
from tablestream.runtime.embedded.children import Child
from tests.integration.embedded.processes import eventually, has_ended, python

# Ignores TERM, as does its own child, whose id it prints.
STUBBORN = "trap '' TERM; sleep 120 & echo $!; wait"

PARENT = """
import signal, sys, pathlib
from tablestream.infra.embedded.children import Child
signal.signal(signal.SIGINT, lambda *_: None)
child = Child("a child", ["sh", "-c", sys.argv[2]], pathlib.Path(sys.argv[1]))
child.start()
print(child.pid)
sys.stdin.readline()
child.stop()
print(child.exit_code)
"""


def shell(script, folder):
    return Child("a child", ["sh", "-c", script], folder / "logs" / "child.log")


def parent_of(script, log):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen(python(PARENT, log, script), **pipes, text=True, start_new_session=True)


def test_output_is_appended_to_the_log_and_the_latest_run_is_told_apart(tmp_path):
    child = shell("echo out; echo err >&2; exit 3", tmp_path)
    for _ in range(2):
        with child:
            assert child.wait(60) == 3
            assert not child.alive
    assert child.log.read_text() == "out\nerr\n" * 2
    assert child.last_lines() == ["out", "err"]


def test_a_child_is_asked_before_it_is_killed_even_if_it_is_suspended(tmp_path):
    with shell("trap 'exit 7' TERM; sleep 120 & echo ready; wait", tmp_path) as child:
        eventually(child.last_lines)
        os.kill(child.pid, signal.SIGSTOP)
    assert child.exit_code == 7


def test_a_child_that_wont_stop_is_killed_with_its_own_children(tmp_path):
    with shell(STUBBORN, tmp_path) as child:
        grandchild = int(eventually(child.last_lines)[0])
        child.stop(grace=0.05)
        assert child.exit_code == -signal.SIGKILL
        eventually(lambda: has_ended(grandchild))


def test_starting_again_first_ends_what_the_last_run_left_behind(tmp_path):
    with shell("sleep 120 & echo $!", tmp_path) as child:
        child.wait(60)
        orphan = int(child.last_lines()[0])
        child.start()
        eventually(lambda: has_ended(orphan))


def test_a_child_outlives_the_thread_that_started_it(tmp_path):
    child = shell("sleep 120", tmp_path)
    with ThreadPoolExecutor() as threads:
        threads.submit(child.start).result()
    assert child.wait(0.2) is None
    child.stop()


def test_nothing_outlives_a_parent_that_is_killed(tmp_path):
    with parent_of(STUBBORN, tmp_path / "log") as parent:
        parent.stdout.readline()
        eventually((tmp_path / "log").read_text)
        family = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
    assert len(family) >= 2
    eventually(lambda: all(has_ended(process.pid) for process in family))


def test_ctrl_c_reaches_the_parent_alone(tmp_path):
    with parent_of("exec sleep 120", tmp_path / "log") as parent:
        parent.stdout.readline()
        os.killpg(parent.pid, signal.SIGINT)
        assert int(parent.communicate("\n")[0]) == -signal.SIGTERM


def test_a_missing_program_is_told_plainly_and_leaves_no_process(tmp_path):
    before = set(psutil.Process().children())
    with pytest.raises(PlainError, match=r"Can't start the engine: .*No such file"):
        Child("the engine", [tmp_path / "absent"], tmp_path / "log").start()
    assert set(psutil.Process().children()) <= before
