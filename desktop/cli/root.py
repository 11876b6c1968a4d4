"""The root command: finds the others, and turns errors into messages."""

import importlib
import inspect
import io
import json
import sys
from collections.abc import Sequence

import click

from core import __version__
from core.errors import UserError
from core.language import Translate, as_template
from desktop.cli import commands
from desktop.client import Client


class Commands(click.Group):
    """Each module of `commands` is a command, imported only when it is used. `import_` gives `import`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        import pkgutil

        return sorted(module.name.rstrip("_") for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if not cmd_name.isidentifier():
            return None
        module = f"{commands.__name__}.{'import_' if cmd_name == 'import' else cmd_name}"
        try:
            command: click.Command = importlib.import_module(module).command
        except ModuleNotFoundError as error:
            if error.name != module:
                raise
            return None
        return _with_translated_help(command, ctx.obj.translate)


def _with_translated_help(command: click.Command, translate: Translate) -> click.Command:
    def translated(text: str | None) -> str | None:
        return text and translate(as_template(inspect.cleandoc(text)))

    command.help = translated(command.help)
    for option in command.params:
        if isinstance(option, click.Option):
            option.help = translated(option.help)
    for subcommand in command.commands.values() if isinstance(command, click.Group) else ():
        _with_translated_help(subcommand, translate)
    return command


@click.group("memtray", cls=Commands, invoke_without_command=True)
@click.option("--demo", is_flag=True, help="Try memtray in a throwaway home, on an invented conversation.")
@click.option("--background", is_flag=True, help="Start without opening the browser, as at login.")
@click.version_option(__version__, prog_name="memtray", help="Show the version.")
@click.pass_context
def root(context: click.Context, demo: bool, background: bool) -> None:
    """A lasting, local memory for your AI agents. With no command, starts the tray and the web UI."""
    if context.invoked_subcommand is None:
        from desktop.launch import launch

        launch(context.obj, demo=demo, background=background)


def run(arguments: Sequence[str]) -> None:
    # Whatever the console's code page, Chinese and emoji must survive a pipe.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")
    client = Client()
    try:
        translated = _with_translated_help(root, client.translate)
        translated.main(arguments, prog_name="memtray", obj=client, windows_expand_args=False)
    except UserError as error:
        described = error.describe(client.translate)
        if "--json" in arguments or arguments[:1] == ["call"]:
            click.echo(json.dumps(described, ensure_ascii=False))
        click.echo("\n".join(described.values()), err=True)
        sys.exit(1)
    finally:
        client.close()
