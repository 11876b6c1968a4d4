"""Write assets/date_words.json from Babel's copy of the Unicode CLDR: python -m tests.date_words

Loading every locale takes a second and 35 MB of files, which the installers leave out.
"""

import json
import re
from collections import Counter, defaultdict

from babel import Locale, localedata
from babel.core import get_global
from babel.dates import tokenize_pattern

from core.importers.date_words import TABLE, letters, punctuation

WIDTHS = ("short", "medium", "long")
ISO_JOINER = "t"
# Android wrote these before it followed the CLDR.
RETIRED_PERIODS = {"zh": {"半夜": 1, "傍晚": 18}}


def locales():
    return [Locale.parse(name) for name in sorted(localedata.locale_identifiers())]


def literals(pattern):
    return [value for kind, value in tokenize_pattern(str(getattr(pattern, "pattern", pattern))) if kind == "chars"]


def names(table):
    for context in ("format", "stand-alone"):
        for width in ("abbreviated", "wide"):
            yield from table[context][width].items()


def periods(locale):
    """Each word for a part of the day, with the hour in the middle of that part."""
    middles = {"am": 6, "pm": 18}
    for name, (rule, *_) in locale.day_period_rules.get(None, {}).items():
        start, stop = (rule.get(end, rule.get("at")) / 3600 for end in ("from", "before"))
        middles[name] = (start + (stop - start) % 24 / 2) % 24
    found = sorted(names(locale.day_periods), key=lambda item: item[0] not in ("am", "pm"))
    return [(word, middles[name]) for name, word in found if name in middles]


def other_words(locale):
    patterns = [formats[width] for formats in (locale.date_formats, locale.time_formats) for width in WIDTHS]
    yield from (literal for pattern in patterns for literal in literals(pattern))
    # Babel has no public name for the patterns that put "at" between a date and a time.
    for joining in (*locale.datetime_formats.values(), *locale._data.get("datetime_formats_relative", {}).values()):
        yield from re.split(r"\{\d\}", str(joining))
    if any("G" in locale.date_formats[width].pattern for width in WIDTHS):
        yield locale.eras["abbreviated"][1]
    yield from (part for _, name in names(locale.months) if re.search(r"\d", name) for part in re.split(r"\d+", name))


def clock_marks(locale):
    for width in WIDTHS:
        yield from re.findall(
            r"(?<=[Hhm])([^Hhms]*'[^']*'[^Hhms']*|[^Hhms']+)(?=[ms])", locale.time_formats[width].pattern
        )


def table():
    languages = defaultdict(lambda: {"months": {}, "periods": {}, "punctuation": []})
    words, marks, year_first = {ISO_JOINER}, set(), set()
    for locale in locales():
        own = languages[locale.language]
        for number, name in names(locale.months):
            if not re.search(r"\d", name):
                own["months"].setdefault(letters(name), number)
        for word, middle in [*periods(locale), *RETIRED_PERIODS.get(locale.language, {}).items()]:
            own["periods"].setdefault(letters(word), middle)
        written = punctuation("".join(literals(locale.date_formats["medium"])))
        own["punctuation"] = sorted({*own["punctuation"], written})
        words.update(map(letters, other_words(locale)))
        marks.update(map(letters, clock_marks(locale)))
        if (short := locale.date_formats["short"].pattern).startswith("y"):
            year_first.add(punctuation(short)[0])
    standing = Counter(en=10**6)
    for spoken in get_global("territory_languages").values():
        for name, share in spoken.items():
            standing[name.partition("_")[0]] += 100 if share.get("official_status") else 1
    return {
        "languages": dict(sorted(languages.items(), key=lambda item: -standing[item[0]])),
        "words": sorted(words - {""}),
        "clock_marks": sorted(marks - {""}),
        "year_first": sorted(year_first),
    }


if __name__ == "__main__":
    TABLE.write_text(json.dumps(table(), ensure_ascii=False, separators=(",", ":")) + "\n", encoding="utf-8")
