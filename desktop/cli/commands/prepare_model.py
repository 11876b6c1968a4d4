import click


@click.command("prepare-model")
@click.argument("folder")
def command(folder: str) -> None:
    """Fetch the encoder into FOLDER, for a machine that is offline."""
    from core.recall.preparing import run

    run(folder)
