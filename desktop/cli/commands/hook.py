import click

from desktop.cli.output import home_option


@click.command("hook")
@click.argument("host")
@home_option
def command(host: str, home: str | None) -> None:
    """Answer a coding agent's hook, read from standard input. `connect` registers this."""
    from desktop.hook import run_hook

    run_hook(host, home)
