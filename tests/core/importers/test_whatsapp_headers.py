"""The forms in which phones write a message's date and time."""

import random
from datetime import datetime, timedelta

import pytest
from babel.dates import format_datetime

from core.errors import UserError
from core.importers.whatsapp_dating import Dating, Stamps
from core.importers.whatsapp_lines import entries
from tests.date_words import locales

DIGITS = {"arab": "٠", "arabext": "۰", "beng": "০", "deva": "०", "mymr": "၀", "olck": "᱐", "tibt": "༠", "nkoo": "߀"}
WHEN = datetime(2026, 3, 14, 15, 5)


def read(text, order=None, year=None):
    lines = text.splitlines(keepends=True)
    stamps = Stamps(lines.copy, year, 2026)
    (order,) = stamps.orders(order)
    return [(each.time, each.sender, each.text) for each in entries(lines, Dating(stamps, order))]


def every_form():
    """Each distinct way in which a locale writes a stamp, on Android (no seconds) and on iOS."""
    seen = set()
    for locale in locales():
        for width in ("short", "medium"):
            for clock, frame in (("short", "{} - "), ("medium", "[{}] ")):
                patterns = (locale.time_formats[clock].pattern, locale.date_formats[width].pattern)
                pattern = locale.datetime_formats[width].format(*patterns)
                key = (pattern, locale.default_numbering_system, format_datetime(WHEN, pattern, locale=locale))
                if key not in seen:
                    seen.add(key)
                    yield locale, pattern, frame


def test_every_locales_patterns_are_read_back():
    chance, wrong = random.Random(0), []
    for locale, pattern, frame in every_form():
        start = datetime(2025, 1, 13) + timedelta(minutes=chance.randrange(60))
        times = [start + timedelta(days=15 * step, hours=step) for step in range(24)]
        zero = ord(DIGITS.get(locale.default_numbering_system, "0"))
        digits = {ord("0") + digit: zero + digit for digit in range(10)}
        stamps = [format_datetime(time, pattern, locale=locale).translate(digits) for time in times]
        try:
            found = read("".join(f"{frame.format(stamp)}Wren: note: hello\n" for stamp in stamps))
        except (UserError, ValueError):
            found = None
        if found != [(time, "Wren", "note: hello") for time in times]:
            wrong.append(f"{locale}: {stamps[0]}")
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize(
    "header",
    [
        "[\u200f14\u200f/3\u200f/2026، 15:05:00] ",
        "١٤\u200f/٣\u200f/٢٠٢٦ ٣:٠٥ م - ",
        "14.03.26 à 15:05 - ",
        "14.03.26 um 15:05 - ",
        "14.03.26, 3:05 nachm. - ",
        "14/3/26 3:05 da tarde - ",
        "[2026-03-14 15:05] ",
        "2026-03-14T15:05:00 - ",
        "[15:05:00, 14/3/26] ",
        "15:05, 14.03.26 - ",
        "2026. 3. 14. 오후 3:05 - ",
        "2026年3月14日 下午3:05 - ",
        "Mar 14, 2026, 3:05 PM - ",
        "3:05PM, 14 Mar 2026 - ",
        "15h05, 14 de mar de 2026 - ",
        "14/03/2026 15:05:00: ",
        "3/14/26, 3:05:00 PM: ",
        "14/03/26, 15:05 – ",
        "[3/14/R8, 15:05:00] ",
        "[令和8/03/14 15:05:00] ",
        "[14/3/2569 BE, 15:05:00] ",
        "14/3/69 15:05 - ",
        "[民國115/3/14 下午3:05:00] ",
        "۱۴۰۴/۱۲/۲۳،\u200f ۱۵:۰۵ - ",
        "[25/9/1447 هـ, 15:05:00] ",
        "[9/25/47 AH, 15:05:00] ",
    ],
)
def test_other_calendars_and_older_forms(header):
    assert read(f"{header}Wren: hello\n") == [(WHEN, "Wren", "hello")]


@pytest.mark.parametrize(
    "other", ["12/21/25, 15:15 - ", "12/21/2025, 15:15 - ", "21.12.25, 15:15 - ", "[12/21/25, 3:15:00 PM] "]
)
def test_a_file_that_mixes_forms_gives_each_message_to_its_sender(other):
    found = read(f"12/21/25, 3:12 PM - Mira: Key?\n{other}Jon: Here\n12/22/25, 9:05 AM - Mira: Noted\n")
    assert [(f"{time:%d %H:%M}", *said) for time, *said in found] == [
        ("21 15:12", "Mira", "Key?"),
        ("21 15:15", "Jon", "Here"),
        ("22 09:05", "Mira", "Noted"),
    ]


def test_a_mixed_file_may_run_backwards():
    stamps = ["14/03/26, 15:05", "14/03/2026, 15:04", "14/03/2026, 15:09", "14/03/26, 15:07"]
    assert [sender for _, sender, _ in read("".join(f"{x} - P{n}: hi\n" for n, x in enumerate(stamps)))] == [
        f"P{n}" for n in range(4)
    ]


def test_the_order_of_day_and_month_may_change_with_the_clock():
    stamps = ["3/14/26, 3:05 PM", "3/15/26, 3:05 PM", "16/03/26, 15:05", "02/04/26, 15:05"]
    found = read("".join(f"{stamp} - Wren: hi\n" for stamp in stamps))
    assert [f"{time:%m-%d}" for time, _, _ in found] == ["03-14", "03-15", "03-16", "04-02"]


def test_two_orders_in_one_form_are_refused():
    days = [*(f"03/{day}/26" for day in range(13, 19)), *(f"{day}/03/26" for day in range(19, 23))]
    with pytest.raises(UserError, match="19/03/26 at line 7 contradicts"):
        read("".join(f"{day}, 15:05 - Wren: hi\n" for day in days))


@pytest.mark.parametrize("line", ["14/03/26, 15:05 Wren: hi", "[14/03/26, 15:05]Wren: hi", "2026/3/14 15:05 - 雨：在"])
def test_a_stamp_that_leads_to_no_sender_is_named(call, tmp_path, line):
    (tmp_path / "chat.txt").write_text(f"{line}\n", encoding="utf-8")
    with pytest.raises(UserError, match=r"line 1 starts with “.*15:05\W*”"):
        call("import", path=str(tmp_path / "chat.txt"))


def test_a_message_copied_in_the_same_minute_stays_pasted():
    assert len(read("21/12/25, 15:12 - Mira: See\n[21/12/25, 15:12] Jon: Here\n")) == 1


@pytest.mark.parametrize(
    ("days", "orders"),
    [
        (["26-03-14", "26-03-15", "26-04-02"], ["ymd"]),
        (["14-03-26", "15-03-26"], ["dmy"]),
        (["26/03/14", "26/03/15"], ["dmy", "ymd"]),
        (["26-03-14"], ["dmy", "ymd"]),
        (["14/03/26"], ["dmy"]),
    ],
)
def test_a_short_year_comes_first_only_if_the_dates_say_so(days, orders):
    assert Stamps([f"{day}, 15:05 - Mira: hi\n" for day in days].copy, None, 2026).orders(None) == orders


@pytest.mark.parametrize(
    "text", ["लोकेशन: https://maps.example.com/?q=1,2", "Vị trí: https://example.com", "UMFRAGE:\nWann?\nOPTION: Mai"]
)
def test_what_ios_words_for_a_sender_is_kept_in_any_language(call, tmp_path, text):
    lines = ["Asha: \u200eAsha ने समूह बनाया", f"Asha: \u200e{text}", "Asha: ठीक \u200e<संदेश बदला गया>"]
    (tmp_path / "chat.txt").write_text("".join(f"[3/27/26, 21:41:35] {line}\n" for line in lines), encoding="utf-8")
    result = call("import", path=str(tmp_path / "chat.txt"), dry_run=True)
    assert [line["text"] for line in result["sample"]] == [" ".join(text.split()), "ठीक"]
    assert result["left_out"] == {"notices": 1}


@pytest.mark.parametrize(
    "header",
    [
        "14/03/26, 3:05 zzq - ",
        "[25/6/5786, 15:05:00] ",
        "20260314T1505 - ",
        "Sun, 15 Mar 2026, 15:05 - ",
        "14/03/26, 3:05 sad - ",
        "14/03/26, 15:05 GMT+1 - ",
    ],
)
def test_an_unknown_form_is_named_as_the_cause(call, tmp_path, header):
    (tmp_path / "chat.txt").write_text(f"{header}Wren: hello\n", encoding="utf-8")
    with pytest.raises(UserError, match="line 1 are in a form") as refusal:
        call("import", path=str(tmp_path / "chat.txt"))
    assert header.strip() in str(refusal.value)


def test_dates_with_no_year_need_it_given(call, tmp_path):
    (path := tmp_path / "chat.txt").write_text("Dec 30, 2013, 9:00 AM - Wren: one\nJan 2, 3:05 PM - Pim: two\n")
    assert call("import", path=str(path), dry_run=True)["needs_year"]
    with pytest.raises(UserError, match="no year"):
        call("import", path=str(path))
    result = call("import", path=str(path), year=2014)
    assert (result["senders"], result["last"]) == (["Pim", "Wren"], "2014-01-02T15:05:00")
