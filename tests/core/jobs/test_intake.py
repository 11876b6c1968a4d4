"""What comes into the block, and what must leave it."""

import shutil

import pytest

from core.errors import UserError
from core.facts.revisions import revise
from core.settings import change_settings
from core.views.sync import sync
from tests.support import DATA


def entries(call):
    return {entry["text"]: entry["kind"] for entry in call("hot_view")["entries"]}


def found(call, query):
    return [hit for hit in call("search", query=query)["results"] if query in hit["text"]]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_saves_are_sorted_into_kinds_and_found_once(call, space, keep, library, language):
    change_settings(library.places.settings, {"general.language": language})
    keep("We chose the corner pitch", category="decision")
    keep("Measure the hub first", category="lesson")
    keep("The awning leaks")
    result = call("heartbeat", force=True)
    assert (result["added"], result["major_events"]) == (3, ["We chose the corner pitch"])
    assert list(entries(call).values()) == ["major", "learning", "daily"]
    assert len(found(call, "awning")) == 1


def test_chats_projects_and_imported_history_stay_out(call, space, keep):
    keep("The group's secret plan", scope="whatsapp:+15550000002", shared=True)
    keep("Something from 2019", imported=True)
    keep("Use tabs here", applies="project", layer="deep")
    session = "# Session: 2026-03-10 01:00:00 UTC\n\n- **Session Key**: agent:main:whatsapp:group:1203@g.us\n\n"
    space.write("memory/2026-03-10-0100.md", f"{session}user: Remember that I live in Lisbon.\n")
    space.write("memory/imported/2026-03-09.md", "- From another memory\n")
    space.write("memory/whatsapp/dms/1/2026-03-10.md", "- Bob's private line\n")
    assert call("heartbeat", force=True)["added"] == 0
    assert not space.memory.exists()


def test_the_hosts_notes_are_taken_in_without_its_dreams_or_envelopes(call, space, clock):
    for path in (DATA / "workspace").glob("2026*"):
        shutil.copy(path, space.path / "memory")
    space.write("memory/2026-03-11.md", "## 教训\n- 下单前先量花鼓\n## Shop\n- We decided to open on Mondays\n")
    clock.set("2026-03-11T22:00")
    call("heartbeat")
    taken = entries(call)
    assert taken["Stock: Eleven inner tubes left."] == "daily"
    assert (taken["下单前先量花鼓"], taken["Shop: We decided to open on Mondays"]) == ("learning", "major")
    assert not [
        word for word in ("Candidate", "Chains came", "DEMO", "Sundays", "Noted", "62 mm") if word in space.block
    ]
    assert len(found(call, "inner tubes")) == 1


def test_a_corrected_note_corrects_the_block(call, space):
    space.write("memory/2026-03-10.md", "- The awning leaks\n- Rent is 900 a month\n")
    call("hot_refresh")
    space.write("memory/2026-03-10.md", "- The awning leaks\n- Rent is 1000 a month\n")
    call("hot_refresh")
    assert list(entries(call)) == ["The awning leaks", "Rent is 1000 a month"]


def test_what_an_overwritten_note_held_is_still_found(call, space, keep):
    space.write("memory/2026-03-10.md", "- The awning leaks\n")
    keep("Rent is due on Friday")
    call("heartbeat", force=True)
    assert len(found(call, "awning")) == 1
    space.write("memory/2026-03-10.md", "- The host's new text\n")
    call("heartbeat", force=True)
    assert [len(found(call, word)) for word in ("awning", "Rent")] == [1, 1]
    assert "Rent is due" in (space.path / "memory/2026-03-10.md").read_text()


@pytest.mark.parametrize("change", [{"truth": "earlier"}, {"deleted": True}, {"sure": False}])
def test_an_entry_leaves_with_its_fragment_and_returns_with_it(call, space, keep, library, change):
    fragment = keep("I love liquorice")
    call("hot_refresh")
    changed = revise(library, fragment, "test", **change)
    sync(library)
    assert "liquorice" not in space.block + space.archived
    revise(library, changed, "test", truth="current", deleted=False, sure=True)
    sync(library)
    assert "I love liquorice" in space.block


@pytest.mark.parametrize("days", [0, 9])
def test_an_edited_fragment_is_reworded_wherever_its_entry_is(call, space, keep, clock, days):
    fragment = keep("Rent is 900")
    clock.advance(days=days)
    call("heartbeat", force=True)
    call("memory_fragment_update", id=fragment.id, content="Rent is 1000")
    assert "Rent is 1000" in (space.archived if days else space.block)
    assert "900" not in space.block + space.archived


def test_a_superseded_fact_cannot_return_from_the_archive(call, space, keep, library):
    fragment = keep("I love liquorice")
    call("hot_refresh")
    id = call("hot_archive", id=call("hot_view")["entries"][0]["id"])["entry"]["id"]
    revise(library, fragment, "superseded", truth="earlier")
    with pytest.raises(UserError, match="replaced by a newer fact"):
        call("archive_restore", id=id)


@pytest.mark.parametrize("judged", [False, True])
def test_a_keyword_promotes_no_line_and_the_lease_stays(request, judged):
    request.getfixturevalue("encoder_on" if judged else "environ")
    call, space, clock = map(request.getfixturevalue, ("call", "space", "clock"))
    shutil.copytree(DATA / "notes/hot-junk", space.path, dirs_exist_ok=True)
    clock.set("2026-03-02T22:00")
    call("heartbeat")
    taken = entries(call)
    assert [text for text, kind in taken.items() if kind != "daily"] == ["Signed the lease on the workshop."]
    assert sum("helper" in text for text in taken) <= 5 and "重要发现" not in space.block


def test_a_labelled_section_counts_once_and_a_labelled_line_always(call, space):
    note = "## Major events\n- Opened the shop\n- Swept the floor\n## Shop\n- Lesson: oil first\n- 教训：先量花鼓\n"
    space.write("memory/2026-03-10.md", note)
    call("hot_refresh")
    assert list(entries(call).values()) == ["major", "daily", "learning", "learning"]


def test_the_hosts_envelope_lines_stay_out(encoder_on, call, space, clock):
    shutil.copytree(DATA / "notes/system-line", space.path, dirs_exist_ok=True)
    clock.set("2026-03-02T22:00")
    call("heartbeat")
    assert list(entries(call)) == ["我对芒果过敏"]
