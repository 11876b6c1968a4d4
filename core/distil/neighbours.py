"""Find the few fragments that a statement may repeat or replace, at a cost that does not grow with the store."""

import json
from collections import Counter
from typing import NamedTuple

from core.distil.claims import Claim, claim_of
from core.distil.tokens import SCALARS
from core.library import Library
from core.scopes import OWNER
from core.text.strings import hex_digest

_NEWEST_PER_KEY = 12
_MOST_KEYS = 24
_MOST_NEIGHBOURS = 12
_BATCH = 200
_GIST = "="


class Voice(NamedTuple):
    """Who said something, and where. Statements are compared only within one voice."""

    scope: str
    role: str
    speaker: str | None

    def key(self, word: str) -> int:
        """A gist's key is negative, and a subject's is not."""
        # One host names the owner and another does not, so in that scope `includes` tells speakers apart.
        named = f"{self.scope}\0{self.role}\0{None if self.scope == OWNER else self.speaker}\0{word}"
        number = int(hex_digest(named, 8), 16) >> 1
        return ~number if word.startswith(_GIST) else number

    def includes(self, speaker: str | None) -> bool:
        return speaker == self.speaker or (self.scope == OWNER and None in (speaker, self.speaker))


class Neighbour(NamedTuple):
    id: str
    content: str
    speaker: str | None
    project: str | None
    state: str
    last_said: float


def saying_the_same(library: Library, voice: Voice, claim: Claim) -> list[Neighbour]:
    """Active and outdated fragments, newest first."""
    return _fetch(library, voice, _holders(library, voice.key(_GIST + claim.gist)))


def on_the_subject(library: Library, voice: Voice, claim: Claim) -> list[Neighbour]:
    """Active fragments, those that share the most and the rarest words first."""
    scores: Counter[int] = Counter()
    for word in _subjects(claim):
        holders = _holders(library, voice.key(word))
        for fragment in holders:
            scores[fragment] += _NEWEST_PER_KEY * (3 if word.startswith("@") else 1) + _NEWEST_PER_KEY // len(holders)
    best = sorted(scores, key=lambda fragment: (scores[fragment], fragment), reverse=True)
    return _fetch(library, voice, best[:_MOST_NEIGHBOURS])


def sharing_a_gist(library: Library) -> list[int]:
    """The `seq` of each active or outdated fragment that may say the same as another."""
    catch_up(library)
    shared = "SELECT key FROM fact_keys WHERE key < 0 GROUP BY key HAVING count(*) > 1"
    return library.db.column(f"SELECT fragment FROM fact_keys WHERE key IN ({shared})")


def catch_up(library: Library) -> None:
    """Make the keys of fragments that were added or changed, in batches that each hold the database briefly."""
    taking = (
        f"DELETE FROM fact_queue WHERE fragment IN (SELECT fragment FROM fact_queue LIMIT {_BATCH}) RETURNING fragment"
    )
    reading = "SELECT scope, role, speaker, content, state FROM fragments WHERE seq = ?"
    while library.db.row("SELECT 1 FROM fact_queue LIMIT 1"):
        with library.db.write():
            for seq in library.db.column(taking):
                for *voice, content, state in library.db.rows(reading, (seq,)):
                    keys = [(Voice(*voice).key(word), seq) for word in _keys(content, state)]
                    library.db.run_many("INSERT OR IGNORE INTO fact_keys VALUES (?, ?)", keys)


def _keys(content: str, state: str) -> list[str]:
    if state not in ("active", "outdated"):
        return []
    claim = claim_of(content)
    return [_GIST + claim.gist, *(_subjects(claim) if state == "active" else ())]


def _subjects(claim: Claim) -> list[str]:
    row = claim.whole.affirmed + claim.whole.denied
    found = [f"@{slot.name} {sorted(slot.owner)}" for slot in claim.slots]
    found += [slot.name for slot in claim.slots if slot.name == "occupation"]
    found += [token.kind for token in row if token.kind and token.kind not in (*SCALARS, "name")]
    found += [token.word for token in row if token.kind not in SCALARS]
    return list(dict.fromkeys(found))[:_MOST_KEYS]


def _holders(library: Library, key: int) -> list[int]:
    sql = f"SELECT fragment FROM fact_keys WHERE key = ? ORDER BY fragment DESC LIMIT {_NEWEST_PER_KEY}"
    return library.db.column(sql, (key,))


def _fetch(library: Library, voice: Voice, seqs: list[int]) -> list[Neighbour]:
    sql = """SELECT f.id, content, speaker, project, state, max(time, coalesce((
            SELECT max(m.time) FROM fragment_repeats AS r JOIN messages AS m ON m.id = r.message WHERE r.fragment = f.id
        ), 0)) FROM json_each(?) AS wanted
        CROSS JOIN fragments AS f ON seq = wanted.value ORDER BY wanted.key"""
    rows = library.db.rows(sql, (json.dumps(seqs),)) if seqs else []
    return [Neighbour(*row) for row in rows if voice.includes(row["speaker"])]
