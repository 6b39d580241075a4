"""`tablestream verify`: checks an export, offline."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from tablestream.engine.exports import verification
from tablestream.engine.exports.files import read_export, untyped_export

OTHER_RULES_EXIT_CODE = 3


def verify(file: Annotated[Path, typer.Argument(help="A match's export, as protobuf JSON.")]) -> None:
    """Check a match against its seed and the rules. Exit code: 0 true, 1 false, 3 played under other rules."""
    title, typed = read_export(file)
    export = untyped_export(typed)
    try:
        checked = verification.verify(title, export)
    except verification.OtherRules as error:
        print(error, file=sys.stderr)
        raise typer.Exit(OTHER_RULES_EXIT_CODE) from None
    print(
        f"Verified: {title.name}, {checked.versions} versions. All {checked.moves} moves were legal, "
        f"{checked.random_numbers} random numbers follow from the seed, "
        f"and the scores {[*export.result.scores]} add up."
    )
    print(f"Compare this seed hash with the one you saw when the match began: {export.match.seed_hash.hex()}")
    if export.match.seed_chosen:
        print("The seed was chosen, so whoever chose it could know every shuffle and roll beforehand.")
    if export.match.HasField("fork"):
        print("The match is a fork: its starting position is taken as given.")
