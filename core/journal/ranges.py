"""The journal by position. A `seq` is never used twice, so a range names what one transaction stored."""

from core.journal.finding import last_seq
from core.library import Library


def next_seq(library: Library) -> int:
    return last_seq(library) + 1


def said_from(library: Library, start: int, most: int) -> list[tuple[str, float, str, str]]:
    """The text, time, speaker and role of the first messages from `start` on."""
    sql = "SELECT text, time, coalesce(speaker, ''), role FROM messages WHERE seq >= ? ORDER BY seq LIMIT ?"
    return [(text, time, speaker, role) for text, time, speaker, role in library.db.rows(sql, (start, most))]


def ids_between(library: Library, start: int, stop: int) -> dict[int, str]:
    """The id of each message that is still stored, by `seq`."""
    return dict(map(tuple, library.db.rows("SELECT seq, id FROM messages WHERE seq >= ? AND seq < ?", (start, stop))))
