"""Keep a handoff that an agent or the owner wrote."""

from msgspec.structs import replace

from core.errors import UserError
from core.journal import messages
from core.journal.sessions import get_session, latest_sessions
from core.journal.work import LONGEST_LINE, progress_of, storable_line, store_progress
from core.library import Library
from core.scopes import OWNER, View
from core.text.sentences import sentence_spans

# A session that has been quiet for longer is not the one that an agent writes from.
_LIVE_SECONDS = 6 * 3600
_MOST_LINES = 12


def write_handoff(
    library: Library, text: str, thread: str | None, project: str | None, branch: str | None, *, by_user: bool
) -> str:
    """Store it with `thread`, or else with the project's live session, and return that thread's name."""
    lines = [line for given in text.splitlines() for line in _lines(given)]
    if len(lines) > _MOST_LINES:
        raise UserError("A handoff has at most {count} short lines.", "Shorten it.", count=_MOST_LINES)
    with library.db.write():
        thread = thread or _live_thread(library, project, branch) or _new_thread(library, project, lines)
        if not get_session(library, OWNER, thread):
            raise UserError(
                "There is no session to keep this handoff with.",
                "Check the thread's name, and that neither capture nor this project is switched off.",
            )
        progress = progress_of(library, thread)
        written = replace(
            progress,
            written="\n".join(lines) or None,
            written_at=library.clock.now(),
            written_by="user" if by_user else "agent",
            branch=progress.branch or branch,
        )
        store_progress(library, thread, written)
    return thread


def _lines(given: str) -> list[str]:
    """A line that is too long to store is kept sentence by sentence."""
    spans = sentence_spans(given)
    whole = given[spans[0][0] :].strip() if spans else ""
    parts = [whole] if len(whole) <= LONGEST_LINE else [given[start:stop] for start, stop in spans]
    return list(filter(None, map(storable_line, parts)))


def _live_thread(library: Library, project: str | None, branch: str | None) -> str | None:
    live = latest_sessions(library, View(), project, library.clock.now() - _LIVE_SECONDS)
    return next((x.thread for x in live if not branch or progress_of(library, x.thread).branch in (None, branch)), None)


def _new_thread(library: Library, project: str | None, lines: list[str]) -> str:
    """For a host whose transcripts memtray does not read, the handoff is all that there is of the session."""
    thread = f"handoff:{int(library.clock.now())}"
    said = messages.Incoming("\n".join(lines), thread, role="assistant", project=project)
    messages.record(library, OWNER, [said], messages.API)
    return thread
