"""Errors whose message is written for the user."""


class PicsomError(Exception):
    """Something that the user can put right. The message names the cause."""


class InputError(PicsomError):
    """A value or a file that cannot be used as it is."""


class LimitError(InputError):
    """Input past one of the stated limits."""


class NotFoundError(PicsomError):
    """No such image, keyword, query or folder."""


class ConflictError(PicsomError):
    """The request is sound, but the library's present state does not allow it."""


class StorageError(PicsomError):
    """The library's own files or database cannot be read or written."""
