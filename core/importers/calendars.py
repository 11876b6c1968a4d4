"""Dates in the calendars that a phone can be set to. Babel's data is Gregorian only, so the eras are named here."""

from contextlib import suppress
from datetime import date

_BUDDHIST, _MINGUO = -543, 1911
# What each era's name adds to a year of one or two digits. Longer years tell their calendar by their size.
ERAS = {
    **dict.fromkeys(("r", "reiwa", "令和"), 2018),
    **dict.fromkeys(("h", "heisei", "平成"), 1988),
    **dict.fromkeys(("minguo", "roc", "民國", "民国"), 0),
    **dict.fromkeys(("be", "พศ"), 2500),
    **dict.fromkeys(("ah", "ه", "هـ", "هق", "ap", "هش"), 1400),
}
# 2009, WhatsApp's first year, is 2552 in the Buddhist era.
_SHORT_BUDDHIST = range(52, 100)
_MINGUO_YEARS, _PERSIAN_YEARS = range(98, 200), range(1380, 1430)
_HIJRI_YEARS, _BUDDHIST_YEARS = range(1430, 1500), range(2540, 2700)
_ETHIOPIAN_YEARS, _ETHIOPIAN_EPOCH = range(2000, 2400), date(8, 8, 27).toordinal()


def gregorian(year: str, month: int, day: int, era: str | None = None) -> date | None:
    """Return the date, if there is such a one. `year` is as written."""
    number = int(year)
    if len(year) <= 2 and era:
        number += ERAS[era]
    elif len(year) == 2:
        number += 2500 if number in _SHORT_BUDDHIST else 2000
    with suppress(ValueError, OverflowError):
        if number in _PERSIAN_YEARS:
            from persiantools.jdatetime import JalaliDate

            found: date = JalaliDate(number, month, day).to_gregorian()  # type: ignore[no-untyped-call]
        elif number in _HIJRI_YEARS:
            from hijridate import Hijri

            # A phone may follow sightings that give a month a day more than the Umm al-Qura tables do.
            first = Hijri(number, month, 1).to_gregorian().toordinal()
            return date.fromordinal(first + day - 1) if 1 <= day <= 30 else None
        else:
            shift = _MINGUO if number in _MINGUO_YEARS else _BUDDHIST if number in _BUDDHIST_YEARS else 0
            found = date(number + shift, month, day)
        return found if 1970 < found.year < 2500 else None
    return None


def from_ethiopian(year: str, month: int, day: int) -> date | None:
    """The Ethiopian year has twelve months of 30 days, and a short thirteenth."""
    number = int(year) + 2000 * (len(year) <= 2)
    length = 30 if month < 13 else 5 + (number % 4 == 3)
    if not (1 <= month <= 13 and 1 <= day <= length and number in _ETHIOPIAN_YEARS):
        return None
    return date.fromordinal(_ETHIOPIAN_EPOCH + 365 * (number - 1) + number // 4 + 30 * (month - 1) + day - 1)
