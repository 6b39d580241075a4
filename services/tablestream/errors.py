"""The root of the errors that are told to people in one sentence, with no traceback."""


class PlainError(Exception):
    """Something that the user can put right. The message is a whole sentence that names the cause."""
