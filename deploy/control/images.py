"""Gets the stack's three images, with a registry or without one."""

import hashlib
import os
import sys
from dataclasses import dataclass

from deploy.control.options import StackOptions
from deploy.control.programs import DEPLOY, ROOT, run, succeeds, tell
from tablestream.errors import PlainError

_STAND_IN = "tablestream-base:bookworm"
_STAND_IN_PYTHON = "3.11.2"
_WHEELS = DEPLOY / "wheels"
_UV = ROOT / ".tools" / "bin" / "uv"


@dataclass(frozen=True)
class Images:
    """Ours goes by its id, so that moving a tag changes no running stack."""

    tablestream: str
    redis: str
    nginx: str


def get_images(options: StackOptions, last_redis: str | None) -> Images:
    """Pull or build whatever is missing. `last_redis` is the image that wrote the stack's data, if any did."""
    # The stand-in's Redis can't read the files of a later one.
    redis = _base(options, "redis_image", may_stand_in=last_redis in (None, _STAND_IN))
    return Images(build_image(options), redis, _base(options, "nginx_image"))


def build_image(options: StackOptions) -> str:
    """Return the id of Tablestream's image: the chosen one, or else a new one, tagged with the stack's name."""
    if options.image:
        tag = _base(options, "image")
    else:
        tag, base = f"{options.name}:latest", _base(options, "python_image")
        flags = ["--build-arg", f"BASE={base}"]
        if base == _STAND_IN:
            # Where an engine can't reach a registry, its builds can seldom reach PyPI.
            _download_wheels()
            flags += ["--network", "none", "--build-arg", "PIP_NO_INDEX=1"]
        tell(f"Building the image {tag}.")
        run(
            "docker",
            "build",
            "--force-rm",
            *flags,
            "-f",
            DEPLOY / "Dockerfile",
            "-t",
            tag,
            ROOT,
            doing="build the image",
            # In containerd's image store, an attestation is a part of the id, and differs for every build.
            # The classic builder would refuse `--provenance=false`.
            env={**os.environ, "BUILDX_NO_DEFAULT_ATTESTATIONS": "1"},
        )
    return run("docker", "image", "inspect", "--format", "{{.Id}}", tag, doing="find the image").strip()


def _base(options: StackOptions, field: str, *, may_stand_in: bool = True) -> str:
    wanted: str = getattr(options, field)
    if _present(wanted):
        return wanted
    try:
        tell(f"Pulling {wanted}.")
        run("docker", "pull", wanted, doing=f"pull {wanted}")
    except PlainError as error:
        if field in options.model_fields_set or not may_stand_in:
            raise
        tell(f"{error}\nUsing {_STAND_IN} in its place.")
        if not _present(_STAND_IN):
            tell("Making that from Debian's packages, which takes a few minutes, once.")
            run(ROOT / "scripts" / "build_base_image.sh", _STAND_IN, doing="make a base image")
        return _STAND_IN
    return wanted


def _present(image: str) -> bool:
    return succeeds("docker", "image", "inspect", image)


def _download_wheels() -> None:
    doing = "download the image's packages"
    locked = run(
        _UV,
        "export",
        "--project",
        ROOT,
        "--frozen",
        "--no-dev",
        "--no-emit-project",
        "--no-hashes",
        "--no-header",
        "--no-annotate",
        doing=doing,
    )
    stamp, digest = _WHEELS / "complete", hashlib.sha256(locked.encode()).hexdigest()
    if stamp.exists() and stamp.read_text() == digest:
        return
    tell(f"Downloading the image's packages into {_WHEELS}.")
    # pip would read the requirements' conditions for this Python, not for the image's.
    version = ("--python-version", _STAND_IN_PYTHON)
    needed = run(
        _UV, "pip", "compile", "-", "--python", sys.executable, *version, text=f"{locked}uv\nhatchling\n", doing=doing
    )
    download = ("download", "--no-deps", "--only-binary", ":all:", *version, "--dest", _WHEELS, "-r", "/dev/stdin")
    run(_UV, "tool", "run", "--python", sys.executable, "pip", *download, text=needed, doing=doing)
    stamp.write_text(digest)
