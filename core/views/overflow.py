"""A host reads only so much of MEMORY.md. A block that would push the file past that stays out, and is handed over."""

from typing import NamedTuple

from core import limits
from core.errors import too_large
from core.library import Library
from core.scopes import OWNER
from core.store.encodings import decode
from core.store.files import edit_text, read_bytes
from core.store.stamps import file_stamp
from core.store.state import get_state, set_state
from core.text.secrets import mask_secrets
from core.views import ledger, writer
from core.views.block import Block, parse_block, with_block, without_block
from core.views.committing import note_change
from core.views.layouts import BlockLayout
from core.views.ledger import MISSING, Sheet, Work
from core.views.workspace import MEMORY, memory_file

# OpenClaw's own default for `bootstrapMaxChars`.
USUAL_LIMIT = 20_000
_LIMIT = "host_memory_characters"
# The block's own revision is not known until it is written, so room is left for a long one.
_LONG_REVISION = 999_999


class Size(NamedTuple):
    """`characters` counts MEMORY.md with the block, whether or not the block is in the file."""

    characters: int
    limit: int
    too_long: bool


def host_limit(library: Library) -> int:
    return int(get_state(library.db, _LIMIT, USUAL_LIMIT))


def note_host_limit(library: Library, characters: int) -> None:
    """Record how much of the file the host reads. The next sync then draws or withholds the block."""
    if characters != host_limit(library):
        with library.db.write():
            set_state(library.db, _LIMIT, characters)
            ledger.add_work(library, OWNER, MEMORY, Work.REWRITE)


def host_length(text: str) -> int:
    """As JavaScript counts, where an emoji is two characters."""
    return len(text.encode("utf-16-le", "replace")) // 2


def memory_text(library: Library) -> str:
    """With the file's own line ends."""
    path = memory_file(library.workspace)
    if path.is_file() and path.stat().st_size > limits.MARKDOWN_BYTES:
        raise too_large(path, limits.MARKDOWN_BYTES)
    return decode(read_bytes(path), path).text


def planned_block(library: Library, text: str) -> Block:
    """The block as it would now be written into this text."""
    sheet = ledger.get_sheet(library, OWNER, MEMORY) or Sheet(OWNER, MEMORY)
    layout = BlockLayout(MEMORY, library.translate, library.clock.today())
    change = writer.redrawing(library, sheet, layout, text, _LONG_REVISION)
    return layout.redrawn(text, change, ledger.rows_in(library, sheet))


def size_of(library: Library, text: str, block: Block) -> Size:
    """A file that holds nothing but the block is as long as the settings allow, and so never too long."""
    characters, limit = host_length(with_block(text, block) if any(block.entries()) else text), host_limit(library)
    return Size(characters, limit, characters > limit and bool(without_block(text).strip()))


def block_to_hand_over(library: Library) -> str:
    """The block's lines if the host cannot read them in the file, and otherwise nothing."""
    block = planned_block(library, text := memory_text(library))
    return mask_secrets(block.plain()) if size_of(library, text, block).too_long else ""


def room_may_have_changed(library: Library, sheet: Sheet, text: str) -> bool:
    """Whether a MEMORY.md that was just read may now have room for a withheld block, or none for the one in it."""
    block = parse_block(text) if host_length(text) > host_limit(library) else None
    must_go = block is not None and size_of(library, text, block).too_long and not block.has_own_text()
    return must_go or bool(ledger.rows_to_draw(library, sheet))


def withhold_block(library: Library, sheet: Sheet) -> bool:
    """Say whether this sheet is a MEMORY.md that has no room for the block and, if so, take the block out of it.

    A block with headings or comments of the user's own stays, since no fact holds those.
    """
    if sheet[:2] != (OWNER, MEMORY):
        return False
    path = memory_file(library.workspace)
    stamp, text = file_stamp(path) or MISSING, memory_text(library)
    block = planned_block(library, text)
    if not size_of(library, text, block).too_long or block.has_own_text():
        return False
    if stamp != sheet.stamp:
        # The next round first reads what another program has written.
        return True
    if (shorter := without_block(text)) != text:
        note_change(library, path)
        if not edit_text(path, lambda now: shorter if now == text else now):
            return True
        sheet = sheet._replace(stamp="")
    with library.db.write():
        ledger.store_rows(library, [row._replace(drawn=None) for row in ledger.rows_in(library, sheet) if row.is_shown])
        ledger.store_sheet(library, sheet._replace(work=Work.NONE))
    return True
