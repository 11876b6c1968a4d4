"""Dates as Chinese writes them."""

import re
from collections.abc import Callable
from datetime import date

from core.text.dates.periods import Form, Period, Reference, Unit, months, one_day, third

_DIGITS = {character: value for value, character in enumerate("零一二三四五六七八九")} | {"〇": 0, "两": 2}
_POWERS = {"十": 10, "百": 100, "千": 1000}
_NEAR_DAYS = {"大前": -3, "前": -2, "昨": -1, "今": 0, "明": 1, "后": 2, "大后": 3}
_NEAR_YEARS = _NEAR_DAYS | {"去": -1}
_STEPS = {"上上": -2, "上": -1, "这": 0, "本": 0, "下": 1, "下下": 2}
# The month, first day and length of the holidays that keep their date.
_HOLIDAYS = {"元旦": (1, 1, 1), "五一": (5, 1, 5), "国庆": (10, 1, 7), "圣诞": (12, 25, 1)}
_SEASONS = {"春": 3, "夏": 6, "秋": 9, "冬": 12}
_PARTS = {"初": 0, "上旬": 0, "中旬": 1, "下旬": 2, "底": 2, "末": 2}
_UNITS: dict[str, Unit] = {
    "周末": "weekend",
    "天": "day",
    "周": "week",
    "星期": "week",
    "礼拜": "week",
    "月": "month",
    "季度": "quarter",
    "年": "year",
}

_START = r"(?<![0-9一二两三四五六七八九十])"
_SMALL = r"(?:[0-9]{1,2}|[二三]?十[一二三四五六七八九]?|[一二两三四五六七八九])"
_YEAR = r"(?:(?P<year>(?:19|20)[0-9]{2}|[一二][九〇零][〇零一二三四五六七八九]{2}) ?年|(?P<years>大前|[前去今明后])年)"
_MONTH = rf"{_START}(?P<month>1[0-2]|0?[1-9]|十[一二]?|[一二三四五六七八九]) ?月份?"
_DAY = rf" ?(?P<day>{_SMALL}) ?[日号](?![线楼])"
_STEP = r"(?<![晚早马以线])(?P<step>上上|下下|[上下这本])一?个?"
_UNIT = rf"(?P<unit>{'|'.join(_UNITS)})"
_PART = rf"(?P<part>{'|'.join(_PARTS)})?"
_COUNT = rf"{_START}(?P<count>[0-9]{{1,3}}|[二三四五六七八九]十[一二三四五六七八九]?|{_SMALL}|几) ?个?多?"
# 以前天天, 然后天气 and 说明天气 hold no date.
_NOT_WORD_END = r"(?<![以之提目然最此说证聪发如])"


def read_number(written: str) -> int:
    """Read 25, 二十五, 三百 or 二〇二三."""
    if written.isdecimal():
        return int(written)
    if "万" in written:
        high, _, low = written.partition("万")
        return read_number(high) * 10_000 + read_number(low)
    total = digits = 0
    for character in written:
        if character in _POWERS:
            total, digits = total + (digits or 1) * _POWERS[character], 0
        else:
            digits = digits * 10 + _DIGITS[character]
    return total + digits


def _year(found: re.Match[str], reference: Reference) -> int | None:
    if found["years"]:
        return reference.today.year + _NEAR_YEARS[found["years"]]
    return read_number(found["year"]) if found["year"] else None


def _narrowed(found: re.Match[str], period: Period) -> Period:
    if day := found.groupdict().get("day"):
        return one_day(date(period.first.year, period.first.month, read_number(day)))
    return third(period, _PARTS[found["part"]]) if found["part"] else period


def _in_month(found: re.Match[str], reference: Reference) -> Period:
    month = read_number(found["month"])
    return reference.yearly(lambda year: _narrowed(found, months(year, month)), _year(found, reference))


def _in_year(found: re.Match[str], reference: Reference) -> Period:
    first, length = 1, 12
    if found["season"]:
        first, length = _SEASONS[found["season"]], 3
    elif found["half"]:
        first, length = (1 if found["half"] == "上" else 7), 6
    return _narrowed(found, reference.yearly(lambda year: months(year, first, length), _year(found, reference)))


def _weekday(found: re.Match[str], reference: Reference) -> Period:
    number, weeks = _DIGITS.get(found["weekday"], 7) - 1, _STEPS.get(found["step"])
    # In a plan made on a Sunday, 这周六 is not yesterday.
    return reference.weekday(number, None if weeks == 0 and reference.lean == "future" else weeks)


def _stepped_unit(found: re.Match[str], reference: Reference) -> Period:
    return _narrowed(found, reference.away(_UNITS[found["unit"]], _STEPS.get(found["step"], 0)))


def _counts(found: re.Match[str]) -> tuple[int, int]:
    return (2, 6) if found["count"] == "几" else (read_number(found["count"]),) * 2


def _counted(found: re.Match[str], reference: Reference) -> Period:
    sign = -1 if found["way"] == "前" else 1
    return reference.roughly(_UNITS[found["unit"]], *(sign * count for count in _counts(found)))


def _with_half(found: re.Match[str], reference: Reference) -> Period:
    count = read_number(found["count"] or "0") + 0.5
    return reference.around(_UNITS[found["unit"]], -count if found["way"] == "前" else count)


def _from_now(found: re.Match[str], reference: Reference) -> Period:
    only_in_a_plan = found[0][0] == "过" or (found[0][0] == "还" and "就" not in found.string[found.end() :][:2])
    return (reference.ahead() if only_in_a_plan else reference).roughly(_UNITS[found["unit"]], *_counts(found))


def _holiday(found: re.Match[str], reference: Reference) -> Period:
    month, day, length = _HOLIDAYS[found[1]]
    return reference.ahead().yearly(lambda year: Period(date(year, month, day), date(year, month, day + length - 1)))


def _stretch(found: re.Match[str], reference: Reference) -> Period:
    return reference.within(_UNITS[found["unit"]], _counts(found)[1] * (1 if found["ahead"] else -1))


def _form(pattern: str, read: Callable[[re.Match[str], Reference], Period], relative: bool = True) -> Form:
    return Form(re.compile(pattern), read, relative)


FORMS = (
    _form(rf"(?:{_YEAR}的? ?)?{_MONTH}(?:{_DAY})?{_PART}", _in_month, relative=False),
    _form(
        rf"{_NOT_WORD_END}{_YEAR}(?:的?(?P<season>[春夏秋冬])[天季]|的?(?P<half>[上下])半年|(?:年(?=[初底末]))?{_PART})",
        _in_year,
    ),
    _form(
        rf"(?<![每\d一两])(?<!每个)(?:{_STEP})?(?:周|星期|礼拜)(?P<weekday>[一二三四五六日天])(?![次个起])", _weekday
    ),
    _form(rf"{_STEP}(?![天年]){_UNIT}(?:(?<=月){_DAY})?{_PART}", _stepped_unit),
    _form(rf"(?<![每个])(?:{_STEP})?(?=周末|[月年][初底末]){_UNIT}{_PART}", _stepped_unit),
    _form(rf"{_COUNT}{_UNIT}[以之]?(?P<way>[前后])", _counted),
    _form(rf"{_START}(?:(?P<count>{_SMALL})个)?半个?多?{_UNIT}[以之]?(?P<way>[前后])", _with_half),
    _form(rf"(?:(?<![不经超度难错去住待呆做吃用学])再?过个?|还[有剩]){_COUNT}{_UNIT}", _from_now),
    _form(
        rf"(?<![每月第])(?<!每个){_START}(?P<day>{_SMALL})号(?![线楼院门房床位码店馆厅机球电])",
        lambda found, reference: reference.ahead().monthly(read_number(found["day"])),
    ),
    _form(rf"(?<![周期拜年]){_START}({'|'.join(_HOLIDAYS)})节?(?![路街广起直般样])", _holiday),
    _form(rf"(?:最?近|过去的?|(?<!提)前|这|(?P<ahead>未来|接下来的?)){_COUNT}{_UNIT}", _stretch),
    _form(
        rf"{_NOT_WORD_END}(大?[前后](?=天)|[昨今明])[天日晚早]",
        lambda found, reference: reference.away("day", _NEAR_DAYS[found[1]]),
    ),
)
