import click

from desktop.client import Client


@click.command("serve")
@click.option("--port", type=click.IntRange(0, 65535), help="0 picks a free port.")
@click.pass_obj
def command(client: Client, port: int | None) -> None:
    """Run the scheduler and the web UI, with no tray and no browser."""
    from desktop.launch import serve

    serve(client, port)
