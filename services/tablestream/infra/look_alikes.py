"""Judges text by what it draws: whether it draws anything, and which names look the same."""

import hashlib
import json
import unicodedata
from functools import cache
from importlib.resources import files

import regex

# Unicode has no property for these symbols and letters, which are drawn empty: the blank Braille pattern, the object
# replacement character, two Egyptian blanks and the null notehead.
_BLANKS = "\u2800\ufffc\U00013441\U00013442\U0001d159"
_UNSEEN = rf"\p{{Default_Ignorable_Code_Point}}\p{{Cc}}\p{{Cf}}\p{{Z}}{_BLANKS}"
_DRAWN = regex.compile(rf"[^{_UNSEEN}\p{{M}}]")
_UNSEEN_RUN = regex.compile(rf"[{_UNSEEN}]+")
_REPEATED_MARK = regex.compile(r"(\p{Mn})\1+")


def draws_something(text: str) -> bool:
    """Return whether there is more to a text than spaces, invisible characters and marks with nothing under them."""
    return _DRAWN.search(text) is not None


def skeleton(name: str) -> str:
    """Return the skeleton of Unicode's UTS #39, which here also ignores spaces, width forms and doubled accents.

    Normalising takes quadratic time over a run of accents, so the name's length must have been checked.
    """
    table = prototypes()
    if name.isascii():
        return name.replace(" ", "").translate(table)
    # Shapes go before compatibility forms, or the lunate sigma, which looks like a c, would become a sigma.
    text = unicodedata.normalize("NFD", _UNSEEN_RUN.sub("", name)).translate(table)
    text = unicodedata.normalize("NFKD", text).translate(table).replace(" ", "")
    return _REPEATED_MARK.sub(r"\1", unicodedata.normalize("NFD", text))


def look_alike_key(name: str) -> str:
    """Return a short text that is equal for names that look alike. It may change with a new release of Unicode."""
    return hashlib.blake2b(skeleton(name).encode(errors="replace"), digest_size=8).hexdigest()


@cache
def prototypes() -> dict[int, str]:
    """Return Unicode's confusables as a table for `str.translate`. The first call reads them from a file."""
    # The package's functions only compare single characters, and importing them keeps all its data in memory.
    listed = json.loads(files("confusable_homoglyphs").joinpath("confusables.json").read_bytes())
    # Each pair is listed both ways, and right-to-left characters stand between left-to-right marks.
    alike = {key.strip("\u200e"): [each["c"].strip("\u200e") for each in others] for key, others in listed.items()}
    table = {}
    for character, others in alike.items():
        if len(character) == 1 and not unicodedata.decomposition(character).startswith(("<wide>", "<narrow>")):
            # A prototype is paired with all of its class. In a class of two, either will do.
            prototype = max(character, *others, key=lambda each: (len(alike[each]), len(each), -ord(each[0])))
            if prototype != character:
                table[ord(character)] = prototype
    return table
