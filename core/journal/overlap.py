"""A chat's export and its host bring the same messages under different ids. Whichever comes first is stored."""

from core.library import Library
from core.store.state import get_state, set_state
from core.text.secrets import mask_secrets

EXPORT_THREAD = "whatsapp-export"
# An export gives only the minute, and a busy host notes a message some time after it was sent.
_SECONDS_APART = 300
_EXPORTED = "FROM messages WHERE scope = ? AND thread = ?"
_NEAR = "FROM messages INDEXED BY messages_by_time WHERE scope = ? AND time BETWEEN ? AND ?"


def claim_exported(library: Library, scope: str, thread: str, id: str, time: float, text: str) -> bool:
    """Whether an export already brought this message of a host's, whose text is masked. Call it in a transaction.

    An exported message stands for one of the host's only, and the pair is remembered.
    """
    db = library.db
    if thread == EXPORT_THREAD or not _has_thread(library, scope, "="):
        return False
    claims = {seq: get_state(db, _claim_key(seq)) for seq in _twins(library, scope, "=", time, text)}
    if id in claims.values():
        return True
    free = next((seq for seq, claim in claims.items() if claim is None), None)
    if free is None or is_stored(library, id):
        return False
    set_state(db, _claim_key(free), id)
    return True


def is_claimed(library: Library, seq: int) -> bool:
    """Whether this exported message is the only copy of one that a host brought too."""
    return get_state(library.db, _claim_key(seq)) is not None


def is_stored(library: Library, id: str) -> bool:
    return library.db.row("SELECT 1 FROM messages WHERE id = ?", (id,)) is not None


def twins_elsewhere(library: Library, scope: str, thread: str, time: float, text: str) -> list[tuple[str, int]]:
    """The scope and `seq` of each copy of a message that an export and a host have put in different scopes."""
    if thread == EXPORT_THREAD:
        scopes, comparison = library.db.column("SELECT DISTINCT scope FROM threads"), "!="
    else:
        scopes, comparison = scopes_with_exports(library), "="
    return [
        (other, seq) for other in scopes if other != scope for seq in _twins(library, other, comparison, time, text)
    ]


def scopes_with_exports(library: Library) -> list[str]:
    return library.db.column("SELECT scope FROM threads WHERE thread = ?", (EXPORT_THREAD,))


def count_exported(library: Library, scope: str, most: int) -> int:
    return len(library.db.column(f"SELECT 1 {_EXPORTED} LIMIT ?", (scope, EXPORT_THREAD, most)))


def exported_between(library: Library, scope: str, start: float, stop: float) -> list[tuple[str, str, str]]:
    """The id, the importer's own id and the speaker of each message that an export brought for these times."""
    sql = f"SELECT id, message_id, coalesce(speaker, '') {_NEAR} AND thread = ? AND message_id IS NOT NULL"
    return [(id, own, speaker) for id, own, speaker in library.db.rows(sql, (scope, start, stop, EXPORT_THREAD))]


def has_day_past_twelfth(library: Library, scope: str) -> bool:
    """An exported message's own id begins with its local date, as YYYYMMDD."""
    sql = f"SELECT 1 {_EXPORTED} AND substr(message_id, 7, 2) > '12'"
    return library.db.row(sql, (scope, EXPORT_THREAD)) is not None


class Captured:
    """The messages that hosts have put in one chat, to be matched one for one with those of an export."""

    def __init__(self, library: Library, scope: str) -> None:
        self._library, self._scope = library, scope
        self._any = _has_thread(library, scope, "!=")
        self._matched: set[int] = set()

    def match(self, time: float, text: str) -> bool:
        """Whether a message not yet matched has these words, at about this time."""
        twins = _twins(self._library, self._scope, "!=", time, mask_secrets(text)) if self._any else []
        if twin := next((seq for seq in twins if seq not in self._matched), None):
            self._matched.add(twin)
        return twin is not None


def _has_thread(library: Library, scope: str, comparison: str) -> bool:
    sql = f"SELECT 1 FROM threads WHERE scope = ? AND thread {comparison} ?"
    return library.db.row(sql, (scope, EXPORT_THREAD)) is not None


def _twins(library: Library, scope: str, comparison: str, time: float, text: str) -> list[int]:
    window, words = (time - _SECONDS_APART, time + _SECONDS_APART), text.split()
    near = library.db.rows(f"SELECT seq, text {_NEAR} AND thread {comparison} ?", (scope, *window, EXPORT_THREAD))
    return [seq for seq, other in near if other.split() == words]


def _claim_key(seq: int) -> str:
    return f"claim:{seq}"
