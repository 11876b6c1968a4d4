"""Fuzz one of memtray's parsers. Needs `pip install atheris`; the test suite does not run this.

python -m tests.fuzz.parsers secrets -max_total_time=60
"""

import re
import shutil
import sys
import tempfile
from contextlib import suppress
from datetime import date
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["core"]):
    from core.documents.layers import at_layer
    from core.documents.passages import said_pieces
    from core.errors import UserError
    from core.hosts.openclaw.envelopes import open_envelopes
    from core.importers import formats  # noqa: F401
    from core.library import Library
    from core.models.statements import read_message
    from core.models.verdicts import Turn
    from core.operations import registry
    from core.text.dates import find_dates
    from core.text.secrets import mask_secrets
    from core.text.speech import spoken
    from core.text.tokens import count_tokens
    from core.views import block

from tests.support import DATA, ROOT, scratch_environ

SCRATCH = Path(tempfile.mkdtemp(prefix="memtray-fuzz-"))
# With no PATH, connecting a host can run none of this machine's programs.
LIBRARY = Library(scratch_environ(SCRATCH) | {"MEMTRAY_SEMANTIC": "0", "PATH": ""})
SEED_BYTES = 4096


def secrets(text):
    masked = mask_secrets(text)
    assert mask_secrets(masked) == masked


def dates(text):
    for today in (date(1971, 1, 1), date(2028, 2, 29), date(2999, 12, 31)):
        find_dates(text, today)
        find_dates(text, today, "future")


def sentences(text):
    for statement in read_message(None, Turn("user", text), [Turn("assistant", text)]).statements:
        assert statement.text.strip() and 0 <= statement.start < statement.end <= len(text)


def markdown(text):
    said_pieces(text)
    assert count_tokens(at_layer(text, "l0")) <= 100


def hot_block(text):
    if found := block.parse_block(f"{block.START}\n{text}\n{block.END}\n"):
        assert block.without_block(block.with_block("mine\n", found)).strip() == "mine"


def envelopes(text):
    spoken(open_envelopes(text)[0])


def exports(text):
    (path := SCRATCH / "export").write_text(text, encoding="utf-8")
    registry.call(LIBRARY, "import", {"path": str(path), "dry_run": True, "date_order": "dmy"})


def transcripts(text):
    for host, name in [
        ("openclaw", ".openclaw/agents/main/sessions/s.jsonl"),
        ("claude-code", ".claude/projects/p/s.jsonl"),
        ("codex", ".codex/sessions/2026/03/10/rollout-s.jsonl"),
    ]:
        if not (path := SCRATCH / name).exists():
            path.parent.mkdir(parents=True)
            registry.call(LIBRARY, "connect", {"host": host, "read_only": True})
        path.write_text(text, encoding="utf-8")
    registry.call(LIBRARY, "check")


# For each parser: its seeds under tests/data, and the source whose words go in the fuzzer's dictionary.
TARGETS = {
    secrets: ("secrets/*", "text/secrets/*.py"),
    dates: ("judge/talk.*.life1.txt", "text/dates/*.py"),
    sentences: ("judge/talk.*.life1.txt", "models/*.py"),
    markdown: ("workspace/*", "documents/*.py"),
    hot_block: ("workspace/MEMORY*", "views/block.py"),
    envelopes: ("workspace/2026-03-09*", "hosts/openclaw/envelopes.py"),
    exports: ("whatsapp/*.txt", "importers/*.py"),
    transcripts: ("openclaw/*/*.jsonl", "hosts/**/*.py"),
}


def prepare(seeds, source):
    """Coverage cannot see inside a regular expression, so the fuzzer is given the words that it looks for."""
    corpus, dictionary = SCRATCH / "corpus", SCRATCH / "words"
    corpus.mkdir()
    whole = [path.read_bytes() for path in DATA.glob(seeds)]
    for number, seed in enumerate(part for data in whole for part in [data[:SEED_BYTES], *data.splitlines()[:200]]):
        (corpus / str(number)).write_bytes(seed)
    code = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "core").glob(source))
    assert whole and code, f"nothing matches {seeds} or {source}"
    words = {*re.findall(r"(?<=[|\"])\w{1,15}(?=[|\")])", code), "9999", "0000", "31", "\n```", "<!--", "null", "1e999"}
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in words)
    dictionary.write_text("".join(f'"{word}"\n' for word in escaped))
    return [str(corpus), f"-dict={dictionary}", f"-max_len={SEED_BYTES}", "-timeout=20"]


def main():
    target = next(each for each in TARGETS if each.__name__ == sys.argv[1])

    def attempt(data):
        with suppress(UserError):
            target(data.decode(errors="ignore"))

    atheris.Setup([sys.argv[0], *prepare(*TARGETS[target]), *sys.argv[2:]], attempt)
    try:
        atheris.Fuzz()
    finally:
        shutil.rmtree(SCRATCH)


if __name__ == "__main__":
    main()
