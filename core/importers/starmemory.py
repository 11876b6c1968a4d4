"""StarMemory's `fragments.json` and `associations_map.json`. They are copied, as that plugin rewrites them unlocked."""

import re
from contextlib import suppress
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from core.errors import UserError
from core.facts.cleaning import cleaned, storable
from core.facts.records import STARTING_WEIGHT, Fact, Layer, Source, get_fact, insert_fact
from core.facts.revisions import versions
from core.facts.synonyms import SynonymMap, parse_map, read_map, unknown_synonyms
from core.importers import source as sources
from core.importers.job import Format, Job
from core.importers.times import foreign_time
from core.importers.whole_files import parse_json, read_whole
from core.jobs.export.layout import MANIFEST
from core.journal import gaps
from core.scopes import OWNER
from core.text.strings import map_texts

_FRAGMENTS = "fragments.json"
_SYNONYMS = "associations_map.json"
_HOLDS_FRAGMENTS = re.compile(rb'(?<!\\)"fragments"\s*+:\s*+\[')
_BATCH = 500

_Id = Annotated[str, Meta(pattern=r"\Afrag_[A-Za-z0-9_.-]{1,100}\Z")]
_Weight = Annotated[float, Meta(ge=0, le=1)]
_Count = Annotated[int, Meta(ge=0, le=2**32)]


def _fragments_file(source: sources.Source) -> sources.File | None:
    alone = len(source.files) == 1
    for file in (file for file in source.with_suffix(".json") if file.path.name != _SYNONYMS):
        named = file.path.name == _FRAGMENTS
        if (named and alone) or ((named or alone) and _HOLDS_FRAGMENTS.search(file.head().replace(b"\0", b""))):
            return file
    return None


def _recognises(source: sources.Source) -> bool:
    return bool(_fragments_file(source) or source.find(_SYNONYMS)) and not source.find(MANIFEST)


def _run(job: Job) -> None:
    # Both files are read before anything is stored.
    file = _fragments_file(job.source)
    entries, synonyms = _entries(file) if file else [], _synonyms(job.source)
    scope = job.scope or OWNER
    if entries:
        job.enter(scope)
    barred_until = job.barred_until(scope) if entries else 0
    for start in range(0, len(entries), _BATCH):
        fragments = [_fragment(job, entry) for entry in entries[start : start + _BATCH]]
        with job.writing():
            job.lift_bar_for_dry_run(scope)
            for fragment in fragments:
                if fragment and fragment.time < barred_until:
                    job.leave_out("erased")
                else:
                    job.counts[_store(job, fragment) if fragment else "skipped"] += 1
        job.progress = start / len(entries)
    new = unknown_synonyms(job.library, synonyms) if synonyms else {}
    job.details["synonyms"] = len(new)
    if file is None:
        job.counts.update(imported=len(new), duplicates=len(synonyms) - len(new))
    job.add_synonyms(new)


def _entries(file: sources.File) -> list[Any]:
    document = parse_json(file)
    entries = document.get("fragments") if isinstance(document, dict) else document
    if not isinstance(entries, list):
        raise UserError("{path} holds no list of fragments.", "Import StarMemory's own fragments.json.", path=file.path)
    return entries


def _synonyms(source: sources.Source) -> SynonymMap:
    if file := source.find(_SYNONYMS):
        return parse_map(read_whole(file), file.path)
    return read_map(source.path.with_name(_SYNONYMS)) if source.path.suffix == ".json" else {}


def _fragment(job: Job, entry: Any) -> Fact | None:
    """Whatever has no place in a fragment, or an unusable value, is kept in `extra`."""
    if not isinstance(entry, dict) or not isinstance(entry.get("content"), str) or not entry["content"].strip():
        return None
    clock, extra = job.library.clock, map_texts(storable, entry)

    def take(name: str, kind: Any, default: Any = None) -> Any:
        with suppress(KeyError, msgspec.ValidationError):
            default = msgspec.convert(extra[name], kind, strict=False)
            del extra[name]
        return default

    def take_time(name: str) -> float | None:
        if (time := foreign_time(clock, extra.get(name))) or extra.get(name) is None:
            extra.pop(name, None)
        return time

    layer: Layer = take("layer", Layer, "surface")
    created = take_time("created_at") or clock.now()
    texts = {
        "content": extra.pop("content"),
        "category": take("category", str),
        "associations": take("associations", list[str]),
    }
    return Fact(
        id=take("id", _Id, ""),
        scope=job.scope or OWNER,
        layer=layer,
        weight=take("weight", _Weight, STARTING_WEIGHT[layer]),
        source=take("source", Source, "explicit"),
        imported=True,
        time=created,
        created=created,
        weighed=clock.now(),
        last_used=take_time("last_recalled"),
        uses=take("recall_frequency", _Count) or take("access_count", _Count, 0),
        extra=extra,
        **cleaned(texts),
    )


def _store(job: Job, fragment: Fact) -> str:
    """Keep the fragment's own id, unless another fragment has it. Return the count that it adds to."""
    library = job.library
    made_up = f"frag_{gaps.text_key(fragment.scope, fragment.content)[:24]}"
    ids = [id for id in (fragment.id, made_up) if id]
    taken = [found for id in ids if (found := get_fact(library, id))]
    for found in taken:
        if found.scope == fragment.scope and versions(library, found)[-1].fact.content == fragment.content:
            return "duplicates"
    free = [id for id in ids if id not in {found.id for found in taken}]
    if not free or gaps.is_barred(library, fragment.scope, free[0], fragment.content, fragment.time):
        return "skipped"
    insert_fact(library, msgspec.structs.replace(fragment, id=free[0]))
    job.preview.show(fragment.content, fragment.time)
    job.preview.note(fragment.time)
    if job.added:
        job.added.facts.append(free[0])
    return "imported"


FORMAT = Format("starmemory", _recognises, _run)
