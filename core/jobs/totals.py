"""How much memory there is."""

from collections import Counter
from typing import Any, get_args

from core.documents.layers import Layer
from core.documents.reading import owner_documents, read_layer
from core.facts.listing import count_facts
from core.jobs.backups.copies import backups
from core.journal.finding import message_count
from core.library import Library
from core.scopes import EVERY_SCOPE, View
from core.text.tokens import count_tokens
from core.views.block import read_block
from core.views.entries import describe_archives
from core.views.sync import refresh
from core.views.workspace import SECTIONS


def totals(library: Library) -> dict[str, Any]:
    refresh(library)
    documents, archives = owner_documents(library), describe_archives(library)
    notes = [each.path.stat().st_size for each in documents if each.kind == "note"]
    memory = [each for each in documents if each.kind == "memory"]
    return {
        "messages": message_count(library),
        "fragments": count_facts(library, View(EVERY_SCOPE), "active"),
        "hot": _hot(library),
        "archived": {kind: sum(each["entries"] for each in archives if each["kind"] == kind) for kind in SECTIONS},
        "notes": {"files": len(notes), "bytes": sum(notes)},
        "layers": {
            layer: sum(count_tokens(read_layer(library, each, layer)) for each in memory) for layer in get_args(Layer)
        },
        "database_bytes": library.db.value("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"),
        "backups": len(backups(library.places)),
    }


def _hot(library: Library) -> dict[str, int]:
    block = read_block(library.workspace)
    kinds = Counter(section.usual_kind for section, _ in block.entries()) if block else Counter()
    size = {"bytes": block.file_size() if block else 0, "budget": library.settings.heartbeat.block_bytes}
    return {str(kind): kinds[kind] for kind in SECTIONS} | size
