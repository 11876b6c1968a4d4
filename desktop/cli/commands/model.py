from pathlib import Path

import click


@click.command("model")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Prepare the encoder in FOLDER, which MEMTRAY_MODEL_DIR can then name on any machine."""
    from core.models.preparing import run

    run(str(folder))
