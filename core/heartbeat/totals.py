"""How much memory there is."""

from collections import Counter
from typing import Any, get_args

from core.backups.copies import backups
from core.documents.layers import Layer
from core.documents.reading import owner_documents, read_layer
from core.heartbeat.archives import describe_archives
from core.heartbeat.block import parse_block
from core.heartbeat.entries import KINDS
from core.heartbeat.hot import memory_text
from core.library import Library
from core.text.tokens import count_tokens


def totals(library: Library) -> dict[str, Any]:
    documents, archives = owner_documents(library), describe_archives(library.workspace)
    notes = [each.path.stat().st_size for each in documents if each.kind == "note"]
    memory = [each for each in documents if each.kind == "memory"]
    return {
        "messages": library.db.value("SELECT count(*) FROM messages"),
        "fragments": library.db.value("SELECT count(*) FROM fragments WHERE state = 'active'"),
        "hot": _hot(library),
        "archived": {kind: sum(each["entries"] for each in archives if each["kind"] == kind) for kind in KINDS},
        "notes": {"files": len(notes), "bytes": sum(notes)},
        "layers": {
            layer: sum(count_tokens(read_layer(library, each, layer)) for each in memory) for layer in get_args(Layer)
        },
        "database_bytes": library.db.value("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"),
        "backups": len(backups(library.places)),
    }


def _hot(library: Library) -> dict[str, int]:
    block = parse_block(memory_text(library.workspace))
    kinds = Counter(section.usual_kind for section, _ in block.entries()) if block else Counter()
    size = {"bytes": block.file_size() if block else 0, "budget": library.settings.heartbeat.block_bytes}
    return {str(kind): kinds[kind] for kind in KINDS} | size
