"""Turn format 7's fragments, hot entries and lines into fact records. Every id and revision is kept."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime
from itertools import takewhile
from typing import Any

from core.language import translator
from core.text import words
from core.text.restating import quotations, sentences_naming, similarity, telling_terms, wording_digest, wording_of
from core.text.sentences import Span, sentence_spans
from core.text.strings import hex_digest, line_key, markdown_line

Row = dict[str, Any]
_OLD_TABLES = (
    *("fragments", "fragment_revisions", "fragment_repeats", "fact_keys", "fact_queue"),
    *("hot_entries", "note_lines", "chat_lines", "recall_changes"),
)
_OLD_STATE = ("hot_workspace", "hot_published", "hot_fragments_taken", "workspace_being_left")
_NOTE_STAMP, _CHAT_STAMP = len("- 08:30 "), len("[2026-03-10 08:30] ")
_PLACES = {"block": "block", "archive": "archive", "removed": "removed", "withdrawn": "block"}
_REWORDED = 0.5
_REPLIES = 3


def convert_format_7(db: sqlite3.Connection) -> None:
    """Runs inside the migration's transaction, once the new tables exist."""
    converter = _Converter(db)
    converter.convert()
    for table in _OLD_TABLES:
        db.execute(f"DROP TABLE {table}")
    db.executemany("DELETE FROM state WHERE key = ?", ((key,) for key in _OLD_STATE))
    db.execute("""UPDATE state SET value = '"' || lower(hex(randomblob(16))) || '"' WHERE key = 'store_id'""")


class _Converter:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._device = self._state("device")
        self._entries = defaultdict[str | None, list[Row]](list)
        for entry in self._rows("SELECT * FROM hot_entries ORDER BY moved, rowid"):
            self._entries[entry["fragment"]].append(entry)
        self._revision = max((each["moved"] for group in self._entries.values() for each in group), default=0)
        self._typed = [each for each in self._entries[None] if each["held"] and each["place"] in ("block", "archive")]

    def convert(self) -> None:
        taken = self._state("hot_fragments_taken") or 0
        for fragment in self._rows("SELECT * FROM fragments ORDER BY seq"):
            self._convert_fragment(fragment, was_offered=fragment.pop("seq") <= taken)
        for entry in [entry for group in self._entries.values() for entry in group]:
            self._convert_entry(entry)
        self._db.execute("INSERT INTO sheets (scope, name) SELECT DISTINCT scope, name FROM lines WHERE name != ''")
        self._db.execute("UPDATE sheets SET revision = ? WHERE name = 'MEMORY.md'", (self._revision,))
        self._db.execute(
            "INSERT INTO fact_vectors (fact, voice) SELECT id, scope || ' ' || role FROM facts ORDER BY seq"
        )
        self._insert("state", {"key": "views_revision", "value": self._revision + 1})
        if moving_from := self._state("workspace_being_left"):
            self._insert("state", {"key": "views_leaving", "value": json.dumps([moving_from])})

    def _convert_fragment(self, old: Row, was_offered: bool) -> None:
        entries = self._entries.pop(old["id"], [])
        revisions = self._rows("SELECT * FROM fragment_revisions WHERE fragment = ? ORDER BY revision", old["id"])
        self._take_correction(old, entries, revisions)
        versions = self._convert_revisions(old, revisions)
        corrected = [each["time"] for each in revisions if "content" in json.loads(each["replaced"])]
        said = self._convert_spans(old, versions[0])
        fact = old | _states(old) | self._convert_lines(old, versions) | self._placement(old, entries, was_offered)
        fact |= {"origin": "talk" if old["message"] else "added", "applies": "project" if old["project"] else "life"}
        self._store(fact | {"asserted": max(old["time"], *said, *corrected, 0)})
        successor = self._rows("SELECT time FROM fragments WHERE id = ?", old["superseded_by"])
        ended = {"trashed": revisions[-1:], "outdated": successor or revisions[-1:]}.get(old["state"], [])
        untils = dict(zip(versions, [*corrected, *(each["time"] for each in ended)], strict=False))
        for content, until in untils.items():
            self._retire(old, content, until)

    def _take_correction(self, old: Row, entries: list[Row], revisions: list[Row]) -> None:
        """Format 7 took a reworded line of MEMORY.md for a new entry, and left its fragment as it was."""
        if not entries or entries[-1]["place"] != "removed" or old["state"] != "active":
            return
        removed = entries[-1]
        alike = (
            (similarity(removed["text"], each["text"]), each) for each in self._typed if each["day"] == removed["day"]
        )
        score, typed = max(alike, key=lambda pair: pair[0], default=(0, removed))
        if score >= _REWORDED:
            self._typed.remove(typed)
            self._entries[None].remove(typed)
            entries.append(typed)
            time = max(_midnight(typed["held"]), old["created"], *(each["time"] for each in revisions))
            replaced = json.dumps({"content": old["content"], "associations": json.loads(old["associations"])})
            old["content"] = typed["text"].removeprefix(f"{old['speaker']}: ")
            old["associations"] = json.dumps(words.keywords(old["content"]), ensure_ascii=False)
            old["revision"] += 1
            revisions.append({"revision": old["revision"], "time": time, "why": "edited", "replaced": replaced})

    def _convert_revisions(self, old: Row, revisions: list[Row]) -> list[str]:
        """Return the contents that the fragment has had, oldest first."""
        contents, later = [old["content"]], old
        for revision in reversed(revisions):
            replaced = json.loads(revision["replaced"])
            earlier = later | replaced
            contents += [replaced["content"]] if "content" in replaced else []
            replaced.pop("state", None)
            replaced |= dict(_states(earlier).items() - _states(later).items())
            row = {name: revision[name] for name in ("revision", "time", "why")}
            row |= {"fact": old["id"], "device": self._device, "replaced": json.dumps(replaced, ensure_ascii=False)}
            self._insert("revisions", row)
            later = earlier
        return contents[::-1]

    def _convert_spans(self, old: Row, content: str) -> list[float]:
        """Return when the fragment was said. Format 7 kept no offsets, so they are found from its first wording."""
        sql = """SELECT * FROM messages
                 WHERE id IN (SELECT ?1 UNION SELECT message FROM fragment_repeats WHERE fragment = ?2)"""
        messages = self._rows(sql, old["message"], old["id"])
        for message in messages:
            # A repeat may have been of the corrected wording.
            wording = max(dict.fromkeys([content, old["content"]]), key=lambda each: similarity(each, message["text"]))
            wording = content if message["id"] == old["message"] else wording
            spans = [(message["id"], span, "said") for span in _located(wording, message["text"])]
            spans += self._echoes(message, wording) if message["role"] == "user" else []
            for source, (start, stop), kind in spans:
                row = {"source": source, "start": start, "stop": stop, "fact": old["id"], "kind": kind}
                self._insert("spans", row | {"wording": wording_digest(wording)})
        return [message["time"] for message in messages]

    def _echoes(self, message: Row, content: str) -> Iterator[tuple[str, Span, str]]:
        sql = "SELECT id, role, text FROM messages WHERE scope = ? AND thread = ? AND seq > ? ORDER BY seq LIMIT ?"
        following = self._rows(sql, message["scope"], message["thread"], message["seq"], _REPLIES)
        for reply in takewhile(lambda each: each["role"] == "assistant", following):
            yield from ((reply["id"], span, "echo") for span in sentences_naming(reply["text"], telling_terms(content)))

    def _convert_lines(self, old: Row, versions: list[str]) -> Row:
        """Note its line in a daily note or a chat's file, and those that an old copy of the file may hold."""
        id, scope, noted_in = old["id"], old["scope"], None
        day = str(date.fromtimestamp(old["time"]))
        for note in self._rows("SELECT * FROM note_lines WHERE fragment = ?", id):
            day, noted_in = note["day"], f"memory/{note['day']}.md"
            self._line(scope, noted_in, line_key(note["line"][_NOTE_STAMP:], day), id)
        for chat in self._rows("SELECT * FROM chat_lines WHERE fragment = ?", id):
            noted_in = chat["file"]
            if old["state"] != "trashed":
                self._line(scope, noted_in, line_key(chat["line"][_CHAT_STAMP:], None), id)
        names = ["Assistant", translator("zh")("Assistant")] if old["role"] == "assistant" else [old["speaker"]]
        for content in versions if old["state"] == "trashed" else versions[:-1]:
            for name in names:
                key = line_key(markdown_line(f"{name}: {content}" if name else content), scope == "owner" and day)
                self._line(scope, "", key, id, retired=self._revision + 1)
        return {"day": day, "noted_in": noted_in}

    def _placement(self, old: Row, entries: list[Row], was_offered: bool) -> Row:
        for entry in entries:
            self._entry_line(entry, old["id"])
        if not entries:
            passed_over = was_offered and old["message"] and old["scope"] == "owner" and not old["imported"]
            return {"hot": "removed" if passed_over else None}
        entry = next((each for each in reversed(entries) if each["place"] != "removed"), entries[-1])
        return {
            "hot": _PLACES.get(entry["place"]),
            "section": entry["kind"],
            "day": entry["day"],
            "held": entry["held"],
        }

    def _convert_entry(self, entry: Row) -> None:
        """An entry that repeated no fragment becomes a fact of its own."""
        id, time = f"frag_{hex_digest(entry['id'], 12)}", _midnight(entry["day"])
        self._entry_line(entry, id)
        if entry["place"] in ("block", "archive") or (entry["place"] == "removed" and entry["from_note"]):
            fact = {"id": id, "scope": "owner", "content": entry["text"], "state": "active"}
            fact |= {"origin": "note" if entry["from_note"] else "entry", "time": time, "asserted": time}
            fact |= {"created": time, "hot": entry["place"], "section": entry["kind"]}
            self._store(fact | {name: entry[name] for name in ("importance", "day", "held")})

    def _entry_line(self, entry: Row, fact: str) -> None:
        retired = None if entry["place"] == "block" else entry["moved"]
        self._line("owner", "MEMORY.md", entry["id"], fact, entry["kind"], entry["moved"], retired)
        if entry["filed"]:
            name = f"memory/archive-{entry['kind']}/{entry['day'][:7]}.md"
            self._line("owner", name, entry["id"], fact)

    def _line(
        self,
        scope: str,
        name: str,
        key: str,
        fact: str,
        section: str | None = None,
        drawn: int = 0,
        retired: int | None = None,
    ) -> None:
        self._db.execute(
            "REPLACE INTO lines VALUES (?, ?, ?, ?, ?, ?, ?)", (scope, name, key, fact, section, drawn, retired)
        )

    def _retire(self, old: Row, content: str, until: float) -> None:
        digest, length, terms = wording_of(content)
        about = (old["id"], wording_digest(content), old["scope"], digest, length, len(terms), until)
        sql = "REPLACE INTO retired_wordings VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        self._db.executemany(sql, ((term, *about) for term in terms or [0]))

    def _store(self, fact: Row) -> None:
        self._insert(
            "facts", fact | {"wording": wording_digest(fact["content"]), "listed": fact["origin"] in ("talk", "added")}
        )
        self._db.execute(
            "INSERT INTO changes (item, why, device, time) VALUES (?, 'added', ?, ?)",
            (fact["id"], self._device, fact["created"]),
        )

    def _state(self, key: str) -> Any:
        return next(
            (json.loads(row["value"]) for row in self._rows("SELECT value FROM state WHERE key = ?", key)), None
        )

    def _rows(self, sql: str, *parameters: object) -> list[Row]:
        return [dict(row) for row in self._db.execute(sql, parameters)]

    def _insert(self, table: str, row: Row) -> None:
        sql = f"INSERT OR IGNORE INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        self._db.execute(sql, list(row.values()))


def _states(old: Row) -> Row:
    """Format 7's one state as the three of a fact."""
    state = old["state"]
    replaced = state == "outdated" or (state == "trashed" and old["superseded_by"] is not None)
    return {
        "truth": "earlier" if replaced else "current",
        "archived": state == "archived",
        "deleted": state == "trashed",
    }


def _located(content: str, text: str) -> list[Span]:
    """Where a message says a statement: word for word, or else in the sentence that is most like it."""
    digest, length, _ = wording_of(content)
    if exact := list(quotations(text, digest, length)):
        return exact
    return [max(sentence_spans(text) or [(0, len(text))], key=lambda span: similarity(content, text[slice(*span)]))]


def _midnight(day: str) -> float:
    return datetime.fromisoformat(day).timestamp()
