"""Names the caller's files as a command inside the stack sees them."""

from pathlib import Path, PurePosixPath

from tablestream.errors import PlainError

MOUNT = PurePosixPath("/here")


def inside_container(arguments: list[str], folder: Path) -> list[str]:
    """Return an admin command's arguments. Only `folder` is mounted, so a backup written elsewhere would vanish."""
    if arguments[:1] not in (["backup"], ["restore"], ["verify-archive"]):
        return arguments
    words = [
        word for argument in arguments for word in (argument.split("=", 1) if argument[:2] == "--" else [argument])
    ]
    return [_mounted(word, folder.resolve()) if "/" in word and "://" not in word else word for word in words]


def _mounted(argument: str, folder: Path) -> str:
    path = (folder / Path(argument).expanduser()).resolve()
    if not path.is_relative_to(folder):
        raise PlainError(f"The stack sees only the current folder, and {argument} is outside it; run this from there.")
    return str(MOUNT / path.relative_to(folder))
