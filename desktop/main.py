"""The `memtray` program. It imports only what the command in hand needs."""

import sys


def main() -> None:
    from desktop.cli.root import run

    run(sys.argv[1:])
