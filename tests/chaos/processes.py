"""A service's or a worker's process, and the faults that can be done to one."""

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import psutil

from tablestream.runtime.embedded.children import Child
from tests.chaos.relays import Link


@dataclass
class Process:
    """A replica of a service, which has a coroutine function `is_serving`, or a worker."""

    child: Child
    link: Link
    is_serving: Callable | None = None
    meant_to_run: bool = True
    log_start: int = 0

    def kill(self):
        self.meant_to_run = False
        self.child.kill()

    def stop(self):
        self.meant_to_run = False
        self.child.stop()

    def start(self):
        self.log_start = self.child.log.stat().st_size
        self.child.start()
        self.meant_to_run = True

    def had_started(self):
        """Whether its latest run got as far as serving, or working."""
        return bool(re.search(rb"^Serving |\] working ", self.child.log.read_bytes()[self.log_start :], re.MULTILINE))

    def pause(self):
        self._each(psutil.Process.suspend)

    def unpause(self):
        self._each(psutil.Process.resume)

    async def ready(self):
        while self.is_serving and not await self.is_serving():  # noqa: ASYNC110
            await asyncio.sleep(0.3)

    def _each(self, send):
        with suppress(psutil.NoSuchProcess):
            if self.child.alive:
                parent = psutil.Process(self.child.pid)
                for process in (parent, *parent.children(recursive=True)):
                    with suppress(psutil.NoSuchProcess):
                        send(process)


async def hold(kind, seconds, server, links):
    if kind == "cut":
        for link in links:
            link.cut()
        await asyncio.sleep(seconds)
        for link in links:
            link.mend()
    elif kind == "pause":
        await asyncio.to_thread(server.pause)
        await asyncio.sleep(seconds)
        await asyncio.to_thread(server.unpause)
    else:
        # A process is asked to stop for a restart. A Redis is killed, and is back before anything can replace it.
        await asyncio.to_thread(server.stop if kind == "restart" and isinstance(server, Process) else server.kill)
        await asyncio.sleep(0 if kind == "restart" else seconds)
        await asyncio.to_thread(server.start)


async def on_process(rig, play, fault):
    group = rig.processes[fault.target]
    victims = group if fault.kind == "kill-all" else [group[fault.which % len(group)]]
    await asyncio.gather(*(hold(fault.kind, fault.seconds, victim, [victim.link]) for victim in victims))
    for victim in victims:
        await victim.ready()
