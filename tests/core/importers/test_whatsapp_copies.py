"""A later export of a chat may write the same messages otherwise."""

from datetime import datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

NAMES = ("Ann", "Bob", "+44 7700 900123")
TEXTS = ("ok", "ok", "The kiln is hot", "Ask @\u2068{1}\u2069", "{media}", "The password is hunter2x9", "Bring clay")


def export(numbers, names=NAMES, hours=lambda number: 0, media="<Media omitted>", form="{:%d/%m/%y, %H:%M} - "):
    def line(number):
        time = datetime(2025, 3, 13) + timedelta(minutes=number // 2 * 97, hours=hours(number))
        text = TEXTS[number % 7].format(*names, media=media) + f" {number}" * (number % 7 in (2, 6))
        return f"{form.format(time)}{names[number % 3]}: {text}\n"

    return "".join(map(line, numbers))


@pytest.fixture
def bring(call, tmp_path):
    def run(text, **arguments):
        (tmp_path / "chat.txt").write_text(text, encoding="utf-8")
        return call("import", path=str(tmp_path / "chat.txt"), **arguments)

    return run


@pytest.mark.parametrize(
    "later",
    [
        {"names": ("Annie", "Rob", "Cy")},
        {"names": ("Bob", "Ann", "Cy")},
        {"names": ("Ann", "Bob", "Ann")},
        {"media": "IMG-0001.jpg (file attached)"},
        {"media": "<Medien ausgeschlossen>", "names": ("Ann", "Rob", "Cy")},
        {"form": "[{:%m/%d/%y, %I:%M:31 %p}] "},
        {"hours": lambda number: 5.5},
        {"hours": lambda number: -7 - (number > 90)},
    ],
    ids=["renamed", "swapped", "merged", "with media", "language", "iOS", "time zone", "summer time"],
)
def test_each_message_is_stored_once(bring, later):
    first = bring(export(range(60, 120)))
    for numbers, counts in ((range(200), (140, 60)), (range(70, 220), (20, 130))):
        again = bring(export(numbers, **later))
        assert (again["scope"], again["imported"], again["duplicates"]) == (first["scope"], *counts)


def test_a_machine_that_moved_to_another_time_zone_knows_the_chat(bring, clock):
    first = bring(export(range(60)))
    clock.zone = type(clock.zone)("Europe/Lisbon")
    again = bring(export(range(30, 90)))
    assert (again["scope"], again["imported"]) == (first["scope"], 30)


@settings(max_examples=20)
@given(st.lists(st.tuples(st.integers(0, 30), st.integers(1, 30), st.booleans()), min_size=1, max_size=3))
def test_overlapping_exports_leave_each_message_once(bring, call, slices):
    scope, wanted = f"whatsapp:+1555{len(call('chat_list')['chats']):07}", set()
    for start, length, renamed in slices:
        wanted.update(numbers := range(2 * start, 2 * (start + length)))
        bring(export(numbers, ("Annie", "Rob", "Cy") if renamed else NAMES), scope=scope, date_order="dmy")
    assert len(call("messages", scope=scope, limit=1000)["messages"]) == len(wanted)
