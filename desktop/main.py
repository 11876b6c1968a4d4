"""The `memtray` program. It imports only what the command in hand needs."""

import os
import sys


def main() -> None:
    # Its threads, one spinning on each core, cost more than they save on a search's small products.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A hook runs before every prompt, and importing click would double its time.
    match sys.argv[1:]:
        case ["hook", host, *options] if not host.startswith("-") and options[:1] in ([], ["--home"]):
            from desktop.hook import run_hook

            run_hook(host, options[-1] if options else None)
        case arguments:
            from desktop.cli.root import run

            run(arguments)
