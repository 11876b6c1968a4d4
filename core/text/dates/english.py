"""Dates as English writes them."""

import re
from collections.abc import Callable
from datetime import date
from typing import cast

from core.text.dates.periods import Form, Period, Reference, Unit, months, one_day, third

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_WEEKDAYS = "mon tue wed thu fri sat sun".split()
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_STEPS = {"last": -1, "past": -1, "previous": -1, "this": 0, "next": 1, "coming": 1}
_PARTS = {"early": 0, "start": 0, "beginning": 0, "mid": 1, "middle": 1, "late": 2, "end": 2}
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_VAGUE_COUNTS = {"a": (1, 1), "an": (1, 1), "couple": (2, 3), "few": (2, 5), "several": (3, 7)}
_NEAR_DAYS = {
    "day before yesterday": -2,
    "day after tomorrow": 2,
    **dict.fromkeys(("yesterday", "last night"), -1),
    **dict.fromkeys(("today", "tonight", "this morning", "this afternoon", "this evening"), 0),
    **dict.fromkeys(("tomorrow", "tommorow", "tomorow", "tmrw", "tmr"), 1),
}

_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"(?P<day>[0-3]?[0-9])(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)[0-9]{2})"
_OF_YEAR = rf"(?:(?:, ?| | of )(?:{_YEAR}|(?P<years>last|this|next) year))"
_WEEKDAY = r"(?P<weekday>(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:tues?|thu(?:rs?)?|fri)|(?<=[tsn] )(?:mon|wed))"
_STEP = rf"(?P<step>{'|'.join(_STEPS)})"
_SEASON = rf"(?P<season>{'|'.join(_SEASONS)})"
_COUNT = rf"(?:a )?(?P<count>[0-9]{{1,3}}|{'|'.join([*_NUMBERS, *_VAGUE_COUNTS])})(?: of)?"
_ABOUT = "(?:(?:about|around|roughly|like|just|just over|just under|another|exactly) )?"
_UNIT = r"(?P<unit>day|weekend|week|month|quarter|year)"
_PART = rf"(?:(?P<part>{'|'.join(_PARTS)})(?: of | |-))?"
_AFTER_PREPOSITION = "(?:{})".format(
    "|".join(rf"(?<=\b{word} )" for word in "in during since until till from by of before after between".split())
)


def _year(found: re.Match[str], reference: Reference) -> int | None:
    if found["years"]:
        return reference.today.year + _STEPS[found["years"]]
    return int(found["year"]) if found["year"] else None


def _month(found: re.Match[str]) -> int:
    return _MONTHS.index(found["month"][:3]) + 1


def _counts(found: re.Match[str]) -> tuple[int, int]:
    word = found["count"] or "a"
    if word in _VAGUE_COUNTS:
        return _VAGUE_COUNTS[word]
    count = int(word) if word.isdigit() else _NUMBERS.index(word)
    return count, count


def _narrowed(found: re.Match[str], period: Period) -> Period:
    return third(period, _PARTS[found["part"]]) if found["part"] and period.first < period.last else period


def _calendar_day(found: re.Match[str], reference: Reference) -> Period:
    return reference.yearly(lambda year: one_day(date(year, _month(found), int(found["day"]))), _year(found, reference))


def _month_or_season(found: re.Match[str]) -> Callable[[int], Period]:
    if season := found.groupdict().get("season"):
        return lambda year: months(year, _SEASONS[season], 3)
    return lambda year: months(year, _month(found))


def _part_of_year(found: re.Match[str], reference: Reference) -> Period:
    return _narrowed(found, reference.yearly(_month_or_season(found), _year(found, reference)))


def _weekday(found: re.Match[str], reference: Reference) -> Period:
    number, today = _WEEKDAYS.index(found["weekday"][:3]), reference.today.weekday()
    if found["week"]:
        return reference.weekday(number, _STEPS[found["week"]])
    if found["step"] == "next":
        return reference.weekday(number, 1)
    if _STEPS.get(found["step"], 0) < 0:
        return reference.weekday(number, 0 if number < today else -1)
    return reference.weekday(number)


def _stepped_unit(found: re.Match[str], reference: Reference) -> Period:
    return _narrowed(found, reference.away(cast(Unit, found["unit"]), _STEPS.get(found["step"], 0)))


def _counted(sign: int) -> Callable[[re.Match[str], Reference], Period]:
    return lambda found, reference: reference.roughly(cast(Unit, found["unit"]), *(sign * n for n in _counts(found)))


def _from_now(found: re.Match[str], reference: Reference) -> Period:
    return _counted(1)(found, reference.ahead())


def _with_half(found: re.Match[str], reference: Reference) -> Period:
    return reference.around(cast(Unit, found["unit"]), _counts(found)[0] + 0.5)


def _stretch(found: re.Match[str], reference: Reference) -> Period:
    return reference.within(cast(Unit, found["unit"]), _STEPS[found["step"]] * _counts(found)[1])


def _form(pattern: str, read: Callable[[re.Match[str], Reference], Period], relative: bool = True) -> Form:
    return Form(re.compile(rf"\b(?:{pattern})\b", re.ASCII), read, relative)


FORMS = (
    _form(rf"{_DAY}(?: of | |-)?{_MONTH}(?! (?:be|have|not)\b){_OF_YEAR}?", _calendar_day, relative=False),
    _form(rf"{_MONTH}\.? (?:the )?{_DAY}(?!:[0-9]){_OF_YEAR}?", _calendar_day, relative=False),
    _form(rf"{_PART}(?:{_MONTH}|{_SEASON}){_OF_YEAR}", _part_of_year, relative=False),
    _form(rf"{_AFTER_PREPOSITION}{_PART}(?:{_MONTH}|the {_SEASON}){_OF_YEAR}?", _part_of_year, relative=False),
    _form(
        rf"{_AFTER_PREPOSITION}{_PART}{_YEAR}",
        lambda found, _: _narrowed(found, months(int(found["year"]), 1, 12)),
        relative=False,
    ),
    _form(
        rf"{_STEP} (?:{_MONTH}|{_SEASON})(?<!this may)",
        lambda found, reference: reference.shifted(_month_or_season(found), _STEPS[found["step"]]),
    ),
    _form(rf"(?<!every )(?<!each )(?:{_STEP} )?{_WEEKDAY}(?: (?P<week>last|this|next) week)?", _weekday),
    _form(
        rf"(?:the |(?=\w+ (?!week|month|quarter|year|day)))(?!this){_STEP} (?:{_COUNT} )?{_UNIT}s?(?! of\b)", _stretch
    ),
    _form(rf"{_PART}(?:{_STEP}|(?<=end of )the) (?!day){_UNIT}(?! of\b)", _stepped_unit),
    _form(rf"{_COUNT} {_UNIT}s? (?:ago|back)", _counted(-1)),
    _form(rf"{_STEP} {_UNIT}(?:'s)?[ -](?P<part>end)", _stepped_unit),
    _form(rf"in {_ABOUT}{_COUNT} {_UNIT}s?(?:['’]?s? time)?", _counted(1)),
    _form(rf"{_COUNT} {_UNIT}s?(?: from (?:now|today)|(?:['’]s?|(?<=s)) time)", _counted(1)),
    _form(
        rf"{_COUNT} weeks? (?:from )?(?P<day>today|tomorrow)",
        lambda found, reference: reference.away("day", 7 * _counts(found)[0] + _NEAR_DAYS[found["day"]]),
    ),
    _form(rf"in {_ABOUT}{_COUNT} and a half {_UNIT}s", _with_half),
    _form(rf"in {_ABOUT}{_COUNT} {_UNIT}s? and a half", _with_half),
    _form(rf"in {_ABOUT}a fortnight", lambda _, reference: reference.away("week", 2)),
    _form(rf"after {_COUNT} {_UNIT}s?(?! of\b)", _from_now),
    _form(rf"{_COUNT} {_UNIT}s? (?:away|to go)", _from_now),
    _form(
        r"the (?P<day>[0-3]?[0-9])(?:st|nd|rd|th)(?= *(?:[^\w ]|$)| (?:at|in|for|to|with|and|so|but|if|from|until)\b)",
        lambda found, reference: reference.ahead().monthly(int(found["day"])),
    ),
    _form(
        rf"(?:(?<=\bfor )|(?<=\bto )){_PART}{_MONTH}(?<!may)(?<!mar)(?<!to march){_OF_YEAR}?",
        lambda found, reference: _part_of_year(found, reference.ahead()),
        relative=False,
    ),
    _form(r"(?:the )?week after next", lambda _, reference: reference.away("week", 2)),
    _form(
        r"(?:(?<=\bfor )|(?<=\bat )|(?<=\bby )|(?<=\bover )|(?<=\bbefore ))(?:christmas|xmas)",
        lambda _, reference: reference.ahead().yearly(lambda year: one_day(date(year, 12, 25))),
    ),
    _form("|".join(_NEAR_DAYS), lambda found, reference: reference.away("day", _NEAR_DAYS[found[0]])),
    _form("the other day", lambda _, reference: reference.roughly("day", -7, -1)),
)
