"""Watching processes from outside."""

import sys
import time

import psutil


def python(code, *arguments):
    return [sys.executable, "-u", "-c", code, *map(str, arguments)]


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
