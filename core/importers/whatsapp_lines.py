"""The lines of WhatsApp's "Export chat", whose form depends on the phone, its language and its region."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from datetime import date, time
from functools import lru_cache
from typing import Literal, NamedTuple

from core import limits
from core.chats.ids import visible
from core.errors import UserError

Order = Literal["dmy", "mdy", "ymd"]
Day = tuple[str, str, str]

_MORNING = "上午|凌晨|早上|清晨|半夜|午夜|午前|오전|vorm|ص"
_AFTERNOON = "下午|晚上|傍晚|午後|오후|nachm|م"
# Saving in a code page that lacks the invisible marks and narrow spaces leaves a `?` for each.
_MARK = r"[\u200e\u200f\ufeff?]"
_GAP = r"[\s\u200e\u200f?]"
_PERIOD = rf"(?:{_MORNING}|{_AFTERNOON}|中午|[AaPp]\.?{_GAP}?[Mm])\.?"
_HEADER = re.compile(
    rf"""(?P<mark>{_MARK}{{0,3}}) (?P<bracket>\[)?
    (?P<first>\d{{1,4}}) (?P<separator>[-/.]) \ ? (?P<second>\d\d?) (?P=separator) \ ? (?P<third>\d{{1,4}}) \.?
    (?P<comma>[,،]?) {_GAP}{{1,2}} (?:(?P<before>{_PERIOD}) {_GAP}?)?
    (?P<hour>\d\d?) (?P<colon>[:.]) (?P<minute>[0-5]\d) (?:(?P=colon) (?P<seconds>[0-5]\d))?
    (?:{_GAP}? (?P<after>{_PERIOD}))? (?(bracket)\]{_GAP}|\s[-–]\s)""",
    re.VERBOSE,
)
_SENDER = re.compile(r"(.{1,100}?):(?:[ \xa0]|$)")
# An Android notice has no sender, but may hold a colon: in a quoted group name, or after what someone did.
_DEED = re.compile(
    r"\S (?:changed (?:the|this|their|your|to)|created (?:group|the|this)|pinned a|added|removed) |\. (?:\w+ ){3}"
    r"|\S hat (?:die|den|das) |(?:更改|修改|變更|创建|建立|添加|移除)[了为為]"
)
_QUOTES = re.compile('["“”„«»「」]')
_ENCRYPTION_NOTICE = re.compile(
    r"\??(?:Messages and calls are end-to-end|Nachrichten und Anrufe sind Ende-zu-Ende|消息和通话.{0,6}端到端加密)"
)
_EDITED = re.compile(
    rf"{_GAP}{{0,3}}<(?:This message was edited|Diese Nachricht wurde bearbeitet|Se editó este mensaje"
    r"|Mensagem editada|Ce message a été modifié|ההודעה נערכה|[这此這][条則]?[消訊]息已经?[编編][辑輯]过?)[.。]?>\Z"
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
_SHARED_PLACE = re.compile(r"\w{1,20}[:：] ?https://")


class Entry(NamedTuple):
    """A message or a notice. `day` is as written, since which part is the month is known only for the whole file."""

    line: int
    day: Day
    time: time
    kind: Literal["text", "placeholder", "system"]
    sender: str
    text: str
    edited: bool


def entries(lines: Iterable[str], order: Order | None = None) -> Iterator[Entry]:
    """Yield each entry. The first header sets the form: one of another, or with no possible date, was pasted in."""
    shape, header, start, body, size = None, None, 0, list[str](), 0
    for number, line in enumerate(lines, 1):
        found = _HEADER.match(line)
        if found and shape in (None, its_shape := _shape(found)) and _is_possible(found, order):
            if header:
                yield _entry(start, header, body)
            shape, header, start, body, size = its_shape, found, number, [line[found.end() :]], 0
        elif header:
            body.append(line)
        if (size := size + len(line)) > limits.MESSAGE_CHARACTERS:
            raise UserError(
                "The message at line {line} is longer than {limit} characters.",
                "WhatsApp writes none so long. Export the chat again.",
                line=start or number,
                limit=limits.MESSAGE_CHARACTERS,
            )
    if header:
        yield _entry(start, header, body)


@lru_cache(maxsize=64)
def read_day(day: Day, order: Order) -> date | None:
    year, month, number = (day[order.index(part)] for part in "ymd")
    if len(year) not in (2, 4) or len(number) > 2:
        return None
    try:
        found = date(int(year) + (2000 if len(year) == 2 else 0), int(month), int(number))
    except ValueError:
        return None
    return found if 1970 < found.year < 3000 else None


def _shape(header: re.Match[str]) -> tuple[object, ...]:
    optional = (bool(header["seconds"]), bool(header["before"]), bool(header["after"]))
    years = (len(header["first"]) == 4, len(header["third"]) == 4)
    return header.group("bracket", "separator", "comma", "colon"), optional, years


def _is_possible(header: re.Match[str], order: Order | None) -> bool:
    day = (header["first"], header["second"], header["third"])
    orders: tuple[Order, ...] = (order,) if order else ("dmy", "mdy", "ymd")
    return int(header["hour"]) < 24 and any(read_day(day, each) for each in orders)


def _hour(hour: int, period: str | None) -> int:
    if not period or hour > 12:
        return hour
    if period == "中午":
        return hour if hour > 10 else hour + 12
    if period == "晚上" and hour == 12:
        return 0
    return hour % 12 + (12 if period[0] in "Pp" or re.match(_AFTERNOON, period) else 0)


def _entry(line: int, header: re.Match[str], body: list[str]) -> Entry:
    day = (header["first"], header["second"], header["third"])
    hour = _hour(int(header["hour"]), header["before"] or header["after"])
    at = time(hour, int(header["minute"]), int(header["seconds"] or 0))
    named = _SENDER.match(body[0].rstrip("\n"))
    if not named or (not header["bracket"] and _is_notice(named[1])):
        return Entry(line, day, at, "system", "", "", False)
    raw = "".join(body)[named.end() :].rstrip()
    edit = _EDITED.search(raw[-60:]) if raw.endswith(">") else None
    raw = raw[: -len(edit[0])] if edit else raw
    text = raw.replace("\u200e", "").lstrip("\u200f").strip()
    return Entry(line, day, at, _kind(header, raw, text), _name(named[1]), text, bool(edit))


def _kind(header: re.Match[str], raw: str, text: str) -> Literal["text", "placeholder", "system"]:
    if not text or _PLACEHOLDER.fullmatch(unicodedata.normalize("NFC", text[:_LONGEST_PLACEHOLDER]).removeprefix("?")):
        return "placeholder"
    # iOS starts what it wrote itself with a direction mark, and an attachment's whole line with another.
    if header["bracket"] and (raw.lstrip("\u200f").startswith("\u200e") or _ENCRYPTION_NOTICE.match(text)):
        return "placeholder" if "\u200e" in header["mark"] or _SHARED_PLACE.match(text) else "system"
    return "text"


@lru_cache(maxsize=1024)
def _is_notice(before_colon: str) -> bool:
    return len(_QUOTES.findall(before_colon)) % 2 == 1 or bool(_DEED.search(before_colon + " "))


@lru_cache(maxsize=1024)
def _name(written: str) -> str:
    """A `~` marks someone who is not among the exporter's contacts."""
    return visible(written).removeprefix("~").lstrip()
