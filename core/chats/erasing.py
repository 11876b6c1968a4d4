"""Taking what is forgotten out of a chat's files."""

from collections.abc import Sequence

from core.chats.folders import locate
from core.chats.lines import remove_lines, text_of
from core.fragments.records import Fragment
from core.journal import gaps
from core.library import Library
from core.scopes import OWNER
from core.text.strings import plain_form
from core.text.tokens import count_tokens

# A shorter text, such as "ok", is found inside many lines that have nothing to do with it.
_DISTINCTIVE_TOKENS = 6


def erase(library: Library, scope: str, fragments: Sequence[Fragment], texts: Sequence[str]) -> None:
    """Remove these fragments' lines, and every line that says one of the texts. No import brings them back."""
    forgotten = {plain_form(text_of(text)) for text in (*texts, *(fragment.content for fragment in fragments))} - {""}
    distinctive = [text for text in forgotten if count_tokens(text) >= _DISTINCTIVE_TOKENS]
    own, removed = set[str](), set[str]()

    def unwanted(line: str) -> bool:
        said = plain_form(text_of(line))
        if {said, said.partition(": ")[2]} & forgotten or line in own or any(text in said for text in distinctive):
            removed.add(text_of(line))
            return True
        return False

    with library.lock("files"), library.db.write():
        for fragment in fragments:
            own.update(library.db.column("DELETE FROM chat_lines WHERE fragment = ? RETURNING line", (fragment.id,)))
        for path in [] if scope == OWNER else locate(library, scope).markdown():
            remove_lines(path, unwanted)
        gaps.bar_forgotten(library, text_keys=[gaps.text_key(scope, text) for text in removed])
        library.db.run("UPDATE chat_turns SET excerpt = '' WHERE scope = ? AND excerpt != ''", (scope,))
