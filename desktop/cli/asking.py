"""Questions before a change. They go to standard error, which leaves standard output to `--json`."""

import click

from core.errors import UserError

yes_option = click.option("--yes", "-y", is_flag=True, help="Go ahead without asking.")


def confirm(question: str, default: bool) -> bool:
    try:
        return click.confirm(question, default, err=True)
    except click.Abort:
        raise _declined() from None


def require_consent(question: str) -> None:
    if not confirm(question, default=False):
        raise _declined()


def _declined() -> UserError:
    return UserError("Nothing was changed.", "To go ahead without being asked, add --yes.")
