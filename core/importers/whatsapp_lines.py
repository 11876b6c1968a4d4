"""The messages and notices of WhatsApp's "Export chat"."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from functools import lru_cache
from typing import Literal, NamedTuple

from core import limits
from core.chats.ids import visible
from core.errors import UserError
from core.importers.whatsapp_dating import Dating
from core.importers.whatsapp_headers import SENDER, Header, find_header

Kind = Literal["text", "placeholder", "system"]

# An Android notice has no sender, but may hold a colon: in a quoted group name, or after a deed or a whole sentence.
_DEED = re.compile(
    r"\S (?:changed (?:the|this|their|your|to)|created (?:group|the|this)|pinned a|added|removed) "
    r"|\A(?:\S++ ){3,}\S+\. \S|\S hat (?:die|den|das) |(?:更改|修改|變更|创建|建立|添加|移除)[了为為]"
)
_QUOTES = re.compile('["“”„«»「」]')
_ENCRYPTION_NOTICE = re.compile(
    r"\??(?:Messages and calls are end-to-end|Nachrichten und Anrufe sind Ende-zu-Ende|消息和通话.{0,6}端到端加密)"
)
_EDITED = re.compile(
    r"[\s\u200e\u200f?]{0,3}<(?:This message was edited|Diese Nachricht wurde bearbeitet|Se editó este mensaje"
    r"|Mensagem editada|Ce message a été modifié|ההודעה נערכה|[这此這][条則]?[消訊]息已经?[编編][辑輯]过?)[.。]?>\Z"
    # On iOS a direction mark tells it in any language.
    r"|(?<=\S) [\u200e\u200f]<[^<>:：\n]{1,50}>\Z"
)
_PLACEHOLDER = re.compile(
    r"""<(?:Media\ omitted|Medien\ ausgeschlossen|Multimedia\ omitido|Mídia\ oculta|Médias\ omis|המדיה\ לא\ נכללה
        |[^<>\n]{0,6}(?:省略|忽略|略去)[^<>\n]{0,6}|(?:attached|Anhang|附件|מצורף)[:：][^\n]{1,300})>
    | [^\n]{1,300}\ \((?:file\ attached|Datei\ angehängt|文件附件|附件檔案)\) | null | POLL:(?s:.*)
    | (?:This\ message\ was\ deleted|You\ deleted\ this\ message|Diese\ Nachricht\ wurde\ gelöscht
        |Du\ hast\ diese\ Nachricht\ gelöscht|הודעה\ זו\ נמחקה|[这此這][条則]?[消訊]息已被?[删刪]除
        |[你您]已?[删刪]除了?[这此這][条則]?[消訊]息)[.。]?
    | (?:image|video|audio|sticker|GIF|document|Contact\ card)\ omitted
    | \w{1,20}\ weggelassen | \w{1,4}已(?:略去|忽略)""",
    re.VERBOSE,
)
_LONGEST_PLACEHOLDER = 400
# What iOS words for a sender, such as a place or a poll, has a link, a label or several lines. A notice has none.
_SHARED = re.compile(r'https?://|\n|\A[^:："“”„«「]{1,30}[:：]')


class Entry(NamedTuple):
    """A message or a notice. `time` is the phone's local time."""

    line: int
    header: Header
    time: datetime
    kind: Kind
    sender: str
    text: str
    edited: bool


def entries(
    lines: Iterable[str], dating: Dating, on_unread: Callable[[int, Header], None] | None = None
) -> Iterator[Entry]:
    """Yield each entry. A line that looks like a header but starts none goes to `on_unread`, and stays as text."""
    opened, body, size = None, list[str](), 0
    for number, line in enumerate(lines, 1):
        header = find_header(line)
        if header and (time := dating.time(number, header)):
            if opened:
                yield _entry(*opened, body)
            opened, body, size = (number, header, time), [line[len(header.text) :]], 0
        elif opened:
            body.append(line)
        if header and not time and on_unread and SENDER.match(line, len(header.text)):
            on_unread(number, header)
        if (size := size + len(line)) > limits.MESSAGE_CHARACTERS:
            raise UserError(
                "The message at line {line} is longer than {limit} characters.",
                "WhatsApp writes none so long. Export the chat again.",
                line=opened[0] if opened else number,
                limit=limits.MESSAGE_CHARACTERS,
            )
    if opened:
        yield _entry(*opened, body)


def _entry(line: int, header: Header, time: datetime, body: list[str]) -> Entry:
    on_ios = header.form is not None and header.form.layout.frame != "dash"
    named = SENDER.match(body[0].rstrip("\n"))
    if not named or (not on_ios and _is_notice(named[1], body[0])):
        return Entry(line, header, time, "system", "", "", False)
    raw = "".join(body)[named.end() :].rstrip()
    edit = _EDITED.search(raw[-60:]) if raw.endswith(">") else None
    raw = raw[: -len(edit[0])] if edit else raw
    text = raw.replace("\u200e", "").lstrip("\u200f").strip()
    return Entry(line, header, time, _kind(header, on_ios, raw, text), _name(named[1]), text, bool(edit))


def _kind(header: Header, on_ios: bool, raw: str, text: str) -> Kind:
    if not text or _PLACEHOLDER.fullmatch(unicodedata.normalize("NFC", text[:_LONGEST_PLACEHOLDER]).removeprefix("?")):
        return "placeholder"
    # iOS starts what it wrote itself with a direction mark, and an attachment's whole line with another.
    if on_ios and (raw.lstrip("\u200f").startswith("\u200e") or _ENCRYPTION_NOTICE.match(text)):
        is_attachment = "\u200e" in header.text.partition("[")[0][:3]
        return "placeholder" if is_attachment or _SHARED.search(text) else "system"
    return "text"


def is_placeholder(text: str) -> bool:
    """Whether this is all that WhatsApp wrote for a picture, a file or a deleted message."""
    return "\n" not in text and bool(_PLACEHOLDER.fullmatch(text[:_LONGEST_PLACEHOLDER]))


def _is_notice(before_colon: str, line: str) -> bool:
    tells_a_deed, opens_a_quotation = _signs_of_a_notice(before_colon)
    return tells_a_deed or (opens_a_quotation and len(_QUOTES.findall(line)) % 2 == 0)


@lru_cache(maxsize=1024)
def _signs_of_a_notice(before_colon: str) -> tuple[bool, bool]:
    return bool(_DEED.search(before_colon + " ")), len(_QUOTES.findall(before_colon)) % 2 == 1


@lru_cache(maxsize=1024)
def _name(written: str) -> str:
    """A `~` marks someone who is not among the exporter's contacts."""
    return visible(written).removeprefix("~").lstrip()
