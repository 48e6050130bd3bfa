"""Every refusal and failure, each with a stable code and an exit status."""


class RememoError(Exception):
    """A failure whose message names the cause and the way out."""

    code = "failed"
    exit_status = 1


class BadInput(RememoError):
    """An argument that cannot be used."""

    code = "bad_input"


class BadKey(BadInput):
    """A key that no note can have."""

    code = "bad_key"


class TooLarge(BadInput):
    """A text that is over a limit. Nothing is ever cut to fit."""

    code = "too_large"


class NotFound(RememoError):
    """No note, project or other thing has the given name."""

    code = "not_found"


class AlreadyExists(RememoError):
    """The key or name is taken."""

    code = "exists"


class NoMatch(RememoError):
    """The text to match or replace does not occur."""

    code = "no_match"


class SeveralMatches(RememoError):
    """A text or name must pick one thing, and fits several."""

    code = "several_matches"


class Conflict(RememoError):
    """The note is no longer at the version that the caller gave."""

    code = "conflict"
    exit_status = 3


class ReadOnly(RememoError):
    """This caller may not make the change, or memory is read-only or off."""

    code = "read_only"


class Proposed(ReadOnly):
    """A change to the user's standing instructions was not made, and waits for their review."""

    code = "proposed"


class BrokenFile(RememoError):
    """A file that cannot be understood, and so is left exactly as it is."""

    code = "broken_file"


class StorageError(RememoError):
    """The disk or a database failed."""

    code = "storage"


class Unavailable(RememoError):
    """A program, extra or service that the request needs is missing or not answering."""

    code = "unavailable"
