import random
import re
import subprocess
import sys
from collections import Counter
from zoneinfo import ZoneInfo

import pytest

from core.events import add_event
from core.jobs.night import heartbeat_status, run_due
from core.settings import change_settings

APPENDER = """
import sys
for line in sys.stdin:
    with open(sys.argv[1], "a") as file:
        file.write(line)
"""


def runs(library, clock, hours):
    """Tick for so many hours, and return the local times at which the job ran."""
    times = [heartbeat_status(library)["last"]]
    for _ in range(hours * 2):
        run_due(library)
        times.append(heartbeat_status(library)["last"])
        clock.advance(minutes=30)
    return [time[5:16] for time in list(dict.fromkeys(times))[1:]]


def test_before_ten_a_heartbeat_only_answers(call, space, clock):
    call("hot_add", kind="daily", text="Long ago", date="2026-01-05")
    clock.set("2026-03-10T21:59")
    assert call("heartbeat").items() >= {"result": "HEARTBEAT_OK", "archived": 0, "commit": None}.items()
    clock.set("2026-03-10T22:00")
    assert call("heartbeat").items() >= {"result": "HEARTBEAT_OK", "archived": 1}.items()


def test_a_missed_night_is_caught_up_in_the_morning(call, space, clock):
    call("hot_add", kind="daily", text="Long ago", date="2026-01-05")
    clock.set("2026-03-13T08:00")
    assert call("heartbeat").items() >= {"archived": 1, "day": "2026-03-12"}.items()
    assert not call("heartbeat")["ran"]


def test_a_start_at_half_past_ten_runs_the_job_at_once(library, space, clock):
    clock.set("2026-03-10T22:30")
    assert runs(library, clock, 25) == ["03-10T22:30", "03-11T22:00"]
    assert heartbeat_status(library)["next"] == "2026-03-12T22:00:00+08:00"


def test_running_it_by_hand_does_not_cancel_the_night(call, library, space, clock):
    call("heartbeat", force=True)
    assert runs(library, clock, 14) == ["03-10T22:00"]


@pytest.mark.parametrize(
    ("start", "hour", "expected"),
    [
        ("2026-03-07T12:00", 22, ["03-07T22:00", "03-08T22:00"]),
        ("2026-03-08T00:00", 2, ["03-08T03:00", "03-09T02:00"]),
        ("2026-11-01T00:00", 1, ["11-01T01:00", "11-02T01:00"]),
    ],
)
def test_daylight_saving_skips_and_repeats_no_night(library, space, clock, start, hour, expected):
    space.set(hour=hour)
    clock.zone = ZoneInfo("America/New_York")
    clock.set(start)
    assert runs(library, clock, 40) == expected


def test_flying_west_repeats_no_night(library, space, clock):
    assert runs(library, clock, 14) == ["03-10T22:00"]
    clock.zone = ZoneInfo("America/Los_Angeles")
    assert runs(library, clock, 40) == ["03-11T22:00"]


def test_a_clock_that_was_years_ahead_does_not_stop_the_nights(library, space, clock):
    clock.set("2036-03-10T22:00")
    run_due(library)
    clock.set("2026-03-10T23:00")
    assert runs(library, clock, 24) == ["03-10T23:00", "03-11T22:00"]


def test_what_is_saved_at_eleven_is_taken_in_under_its_own_day(call, space, clock, keep):
    clock.set("2026-03-10T22:00")
    call("heartbeat")
    clock.set("2026-03-10T23:00")
    keep("Late news")
    clock.set("2026-03-11T00:30")
    keep("After midnight")
    clock.set("2026-03-11T22:00")
    call("heartbeat")
    assert "#### 2026-03-10\n- Late news\n#### 2026-03-11\n- After midnight\n" in space.block


@pytest.mark.parametrize("auto_save", [True, False])
def test_the_night_saves_what_is_left_only_with_auto_save(call, space, library, auto_save):
    change_settings(library.places.settings, {"triggers.auto_save": auto_save})
    call.say("Remember that I am allergic to peanuts.")
    call("heartbeat", force=True)
    assert ("peanuts" in space.block) == auto_save


def test_a_second_run_changes_nothing_and_tells_nothing(call, repository, keep):
    keep("We chose the corner pitch", category="decision")
    call("hot_add", kind="daily", text="Long ago", date="2026-01-05")
    call("heartbeat", force=True)
    before = repository.snapshot()
    assert call("heartbeat", force=True).items() >= {"added": 0, "archived": 0, "commit": None}.items()
    assert repository.snapshot() == before
    (event,) = call("events", kinds=["heartbeat"])["events"]
    assert (event["major"], event["archived"]) == (1, 1)
    assert "corner" not in str(event)


def test_idling_writes_nothing_but_notices_a_lost_block(call, space, library, clock):
    call("hot_add", kind="major", text="Signed the lease")
    run_due(library)
    before = library.db.connection.total_changes, space.snapshot()
    runs(library, clock, 5)
    assert (library.db.connection.total_changes, space.snapshot()) == before
    space.write("MEMORY.md", "# Rewritten\n")
    run_due(library)
    assert "Signed the lease" in space.block


def test_the_night_prunes_events_and_rotates_its_own_backups(call, space, library, clock):
    space.set(backups=2)
    add_event(library, "ancient")
    manual = call("backup")["name"]
    for _ in range(4):
        clock.advance(days=30)
        call("heartbeat", force=True)
    names = [each["name"] for each in call("backup_list")["backups"]]
    assert names == ["nightly-2026-07-08.db", "nightly-2026-06-08.db", manual]
    assert call("events", kinds=["ancient"])["events"] == []


def test_a_read_only_memory_file_is_reported_and_caught_up_later(call, space, library, clock, keep):
    space.write("MEMORY.md", "# Mine\n")
    space.memory.chmod(0o444)
    keep("The awning leaks")
    clock.set("2026-03-10T22:00")
    run_due(library)
    assert "MEMORY.md" in call("status")["problems"][0]["error"]
    space.memory.chmod(0o644)
    runs(library, clock, 1)
    assert ("awning" in space.block, call("status")["problems"]) == (True, [])


def test_two_years_with_missed_days_and_another_writer(call, space, library, clock):
    chance, added = random.Random(5), []
    space.write("MEMORY.md", "# Mine\n")
    clock.set("2026-03-10T22:30")
    with subprocess.Popen([sys.executable, "-c", APPENDER, space.memory], stdin=subprocess.PIPE, bufsize=0) as host:
        for day in range(730):
            if chance.random() < 0.3:
                host.stdin.write(f"- host{day}\n".encode())
                added += [f"host{day}", f"entry{day}"]
                kind, text = chance.choice(["daily", "major", "learning"]), f"entry{day} " + "事" * chance.randrange(60)
                call("hot_add", kind=kind, text=text, importance=chance.random())
                run_due(library)
                assert len(space.block.encode()) <= 4096
            clock.advance(days=1)
    text = space.memory.read_text(encoding="utf-8") + space.archived
    assert Counter(re.findall(r"(?:entry|host)\d+", text)) == Counter(added)
    assert space.memory.read_text(encoding="utf-8").startswith("# Mine\n")
    assert call("status")["problems"] == []
