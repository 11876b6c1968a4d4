"""Saves that are made before the model arrives, and facts that an earlier version kept."""

import sqlite3
import threading
from contextlib import closing

import pytest

from core.facts.finding import facts_in_scope
from core.facts.records import update_fact
from core.jobs.backlog import backlog, work_off_some
from core.models.judge import Judge
from core.models.model import Model
from core.models.model_files import PREPARED


@pytest.fixture
def arrive(encoder_on, library, tmp_path):
    """There is no model until this is called."""
    model = library.part(Model)
    cached, model.folder = model.folder, tmp_path / "model"
    model.folder.mkdir()

    def arrive():
        for name in PREPARED:
            (model.folder / name).symlink_to(cached / name)
        work_off_some(library)
        assert backlog(library) == 0
        return states(library)

    return arrive


def states(library):
    return {fact.content: fact.state for fact in facts_in_scope(library, "owner")}


def test_with_no_model_only_what_is_asked_for_or_plain_is_kept_and_the_rest_waits(arrive, tell, library):
    tell(
        "I live in Boston.",
        "Remember that the bins go out on Tuesdays.",
        "my daughter has a severe nut allergy, what can go in her lunchbox?",
        "Translate into French: I live in Madrid.",
    )
    plain = {"I live in Boston.": "active", "the bins go out on Tuesdays.": "active"}
    assert states(library) == plain
    assert arrive() == plain | {"my daughter has a severe nut allergy": "active"}


def test_a_change_that_was_saved_with_no_model_hides_nothing_until_it_arrives(arrive, tell, library):
    tell("I live in Boston.", "I moved to Denver.")
    assert set(states(library).values()) == {"active"}
    assert arrive() == {"I live in Boston.": "outdated", "I moved to Denver.": "active"}


def test_what_was_trashed_or_taken_back_meanwhile_stays_away(arrive, tell, call):
    (fact,) = tell("I live in Boston.")
    call("memory_fragment_delete", id=fact.id)
    tell("my daughter has a severe nut allergy", "don't remember that")
    tell("my landlord is a man called Voss", "Forget what I said about my landlord.")
    assert set(arrive().values()) == {"trashed"}


def test_judging_never_holds_the_write_lock(arrive, tell, keep, call, library, monkeypatch):
    run, locked, one_at_a_time = Judge._run, [], threading.Lock()

    def watched(*arguments):
        # The judge runs on two threads, whose probes would lock each other out.
        with one_at_a_time, closing(sqlite3.connect(library.places.database, timeout=0)) as other:
            try:
                other.execute("BEGIN IMMEDIATE")
                locked.append(False)
            except sqlite3.OperationalError:
                locked.append(True)
        return run(*arguments)

    monkeypatch.setattr(Judge, "_run", watched)
    keep("Write a limerick about a goat.", confidence=None)
    tell("I live in Boston.", "my landlord is a man called Voss")
    arrive()
    tell("I moved to Denver.", "I owe Marek 80 euros.", "Forget what I said about my landlord.")
    call("memory_fragment_add", content="I live in Ghent.")
    assert locked and not any(locked)


def test_an_earlier_versions_facts_are_judged_once_and_none_is_deleted(arrive, keep, space, call, library):
    junk, touched = "Write a limerick about a goat.", "Run the tests and fix the import."
    facts = {text: keep(text, confidence=None, layer="deep") for text in ("I'm allergic to peanuts.", junk, touched)}
    call("memory_fragment_update", id=facts[touched].id, weight=0.9)
    call("heartbeat", force=True)
    assert "limerick" in space.block
    assert arrive() == {"I'm allergic to peanuts.": "active", junk: "unsure", touched: "active"}
    assert "limerick" not in space.block and "peanuts" in space.block
    before = facts_in_scope(library, "owner")
    work_off_some(library)
    assert facts_in_scope(library, "owner") == before


@pytest.mark.parametrize(
    ("later", "state"),
    [("Emily lives in Paris.", "active"), ("We moved to Kubernetes.", "active"), ("I moved to Denver.", "outdated")],
)
def test_what_an_earlier_version_wrongly_outdated_comes_back(arrive, keep, library, clock, later, state):
    old = keep("I live in Boston.", confidence=None)
    clock.advance(days=1)
    new = keep(later, confidence=None)
    with library.db.write():
        update_fact(library, old, "superseded", truth="earlier", superseded_by=new.id)
    assert arrive()[old.content] == state
