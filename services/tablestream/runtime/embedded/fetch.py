"""A program that installs one conda-forge package: `python -m tablestream.runtime.embedded.fetch SPEC PREFIX SCRATCH`.

It is a process apart, so that a stalled download can be ended and no server carries py-rattler's threads and memory.
"""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def _install(spec: str, prefix: Path, scratch: Path) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        [spec],
        gateway=rattler.Gateway(cache_dir=scratch / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=scratch / "packages", show_progress=False)


if __name__ == "__main__":
    try:
        asyncio.run(_install(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])))
    except Exception as error:  # py-rattler's errors share no narrower base
        print(" ".join(str(error).rpartition("Caused by:")[2].split()), file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)  # py-rattler's threads can call into Python while it shuts down, which aborts the process.
