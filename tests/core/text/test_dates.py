from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.text.dates import find_dates

TUESDAY = date(2026, 3, 10)


def days(text, lean="past"):
    found = find_dates(text, TUESDAY, lean)
    return " ".join(str(each.first) + (f"..{each.last}" if each.last != each.first else "") for each in found)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("on 3 March 2023", "2023-03-03"),
        ("March 3rd, 2023", "2023-03-03"),
        ("the 5th of June", "2025-06-05"),
        ("2023/5/8 and 25.12.2024", "2023-05-08 2024-12-25"),
        ("last May", "2025-05-01..2025-05-31"),
        ("in May last year", "2025-05-01..2025-05-31"),
        ("in early June 2023", "2023-06-01..2023-06-10"),
        ("in 2022", "2022-01-01..2022-12-31"),
        ("last summer", "2025-06-01..2025-08-31"),
        ("two weeks ago", "2026-02-23..2026-03-01"),
        ("a couple of days ago", "2026-03-07..2026-03-08"),
        ("in 3 days", "2026-03-13"),
        ("the day after tomorrow", "2026-03-12"),
        ("last Friday", "2026-03-06"),
        ("next Wednesday", "2026-03-18"),
        ("last weekend", "2026-03-07..2026-03-08"),
        ("next month", "2026-04-01..2026-04-30"),
        ("over the past 3 days", "2026-03-07..2026-03-10"),
        ("between May 2 and May 9", "2025-05-02..2025-05-09"),
        ("上周", "2026-03-02..2026-03-08"),
        ("下周三", "2026-03-18"),
        ("上个礼拜天", "2026-03-08"),
        ("三月五号", "2026-03-05"),
        ("去年", "2025-01-01..2025-12-31"),
        ("去年十二月底", "2025-12-21..2025-12-31"),
        ("二〇二三年夏天", "2023-06-01..2023-08-31"),
        ("下个月15号", "2026-04-15"),
        ("三天前", "2026-03-07"),
        ("大后天", "2026-03-13"),
        ("最近两周", "2026-02-24..2026-03-10"),
        ("3月1日到3月4日", "2026-03-01..2026-03-04"),
        ("约了tomorrow下午", "2026-03-11"),
    ],
)
def test_reads(text, expected):
    assert days(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "this may help",
        "I sat in the sun",
        "port 2023",
        "3/4/2023",
        "31 February",
        "every Friday",
        "每周三",
        "一周三次",
        "以前天天跑",
        "三个月",
    ],
)
def test_finds_nothing(text):
    assert days(text) == ""


def test_a_bare_date_leans_the_way_asked():
    assert [days("Friday", lean) for lean in ("past", "future")] == ["2026-03-06", "2026-03-13"]
    assert days("五月一日", "future") == "2026-05-01"


def test_a_move_is_not_a_range():
    assert days("moved from Wednesday to Friday", "future") == "2026-03-11 2026-03-13"


def test_only_dates_that_depend_on_today_are_relative():
    assert [each.relative for each in find_dates("2023年, 去年五月, May 3, today", TUESDAY)] == [
        False,
        True,
        False,
        True,
    ]


PIECES = (
    "last |next |in |the |May |29 |feb |999 |years |ago |end of |week |上|下|个|周|月|年|底|三|十|两|号|0|天|前|到|İ"
)


@given(st.lists(st.sampled_from(PIECES.split("|"))).map("".join), st.dates(date(1971, 1, 1), date(2999, 1, 1)))
def test_mentions_are_ordered_and_apart(text, today):
    end = 0
    for mention in find_dates(text, today):
        assert end <= mention.start < mention.end <= len(text)
        assert mention.first <= mention.last
        end = mention.end
