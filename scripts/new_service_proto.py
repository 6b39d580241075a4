"""Writes a title's service.proto. All titles have the same one, but for their names."""

import argparse
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MODEL = ROOT / "proto/tablestream/api/elgrande/v1/service.proto"


def service_proto(package: str, service: str, name: str) -> str:
    """Return the text of the model's service.proto, renamed."""
    stem, parts = service.removesuffix("Service"), package.split(".")
    renames = {
        "tablestream.api.elgrande.v1": package,
        "tablestream/api/elgrande/v1": "/".join(parts),
        "Tablestream.Api.ElGrande.V1": ".".join(stem if part == stem.lower() else part.title() for part in parts),
        "elgrandev1": stem.lower() + parts[-1],
        "ElGrandeService": service,
        "El Grande": name,
    }
    text = re.sub("|".join(map(re.escape, renames)), lambda found: renames[found[0]], MODEL.read_text("utf-8"))
    # `buf format` wants the imports in order.
    return re.sub(r"(?m)(^import .*\n)+", lambda found: "".join(sorted(found[0].splitlines(keepends=True))), text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("package", help="the proto package, such as lanterns.api.v1")
    parser.add_argument("service", help="the service, such as LanternsService")
    parser.add_argument("name", help="the game's name, for comments")
    parser.add_argument("--root", type=Path, default=ROOT / "proto", help="the folder that protos are imported from")
    arguments = parser.parse_args()
    if not re.fullmatch(r"([a-z][a-z0-9_]*\.)+v[0-9]+", arguments.package):
        parser.error("the package must be lower-case words joined by dots, ending in a version such as v1")
    if not re.fullmatch(r"[A-Z][A-Za-z0-9]*Service", arguments.service):
        parser.error("the service must be one capitalised name that ends in Service")
    if not arguments.name.isprintable():
        parser.error("the name must be one line of text")
    path = arguments.root.joinpath(*arguments.package.split("."), "service.proto")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(service_proto(arguments.package, arguments.service, arguments.name), "utf-8")
    print(path)


if __name__ == "__main__":
    main()
