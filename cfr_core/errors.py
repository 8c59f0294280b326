"""Errors whose text is written for the user: it names the cause and the remedy."""

from collections.abc import Sequence


def listed(names: Sequence[str], most: int) -> str:
    """The first of many names, for a message."""
    return ", ".join([*names[:most], "…"] if len(names) > most else names)


class InputError(ValueError):
    """The data or settings cannot be used as given."""


class TableError(InputError):
    """A file cannot be read as a table."""


class FormulaError(InputError):
    """A text is not a definite chemical formula."""


class StorageError(InputError):
    """A saved file cannot be written or opened."""


class DamagedFileError(StorageError):
    """A saved file's bytes are wrong, so trying again will not help."""


class NewerFileError(StorageError):
    """A saved file is sound, but only a later version can open it."""


class DownloadError(InputError):
    """A public data set could not be fetched."""


class NumericsWarning(UserWarning):
    """A result is usable, but the numerics had to give way somewhere."""


class TableWarning(UserWarning):
    """Some cells or rows of a table could not be read."""
