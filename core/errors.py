"""The one error type that users see."""

from core.language import Translate, untranslated


class UserError(Exception):
    """A cause and a remedy, as templates for `str.format`, so that a front end can translate them.

    Users' text goes in `values`, never in a template.
    """

    def __init__(self, cause: str, remedy: str, /, **values: object) -> None:
        self.cause, self.remedy, self.values = cause, remedy, values
        super().__init__(untranslated(cause, **values))

    def describe(self, translate: Translate = untranslated) -> dict[str, str]:
        """Return the error as the JSON API gives it."""
        return {"error": translate(self.cause, **self.values), "hint": translate(self.remedy, **self.values)}


def not_available(name: str) -> UserError:
    """Refuse an agent what is the owner's alone."""
    return UserError("`{name}` is not available here.", "The owner can run it with memtray.", name=name)


def too_large(path: object, limit_bytes: int) -> UserError:
    return UserError(
        "{path} is larger than {megabytes} MB, so it is not read.",
        "Split it into smaller files.",
        path=path,
        megabytes=limit_bytes // 2**20,
    )


def file_error(error: OSError) -> UserError:
    """Explain a failed read or write."""
    return UserError(
        "Could not use {path}: {reason}.",
        "Check the free space and the permissions there, then try again.",
        path=error.filename or "a file",
        reason=error.strerror or str(error),
    )
