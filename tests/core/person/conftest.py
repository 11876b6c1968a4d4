import pytest

from core.facts.revisions import revise


@pytest.fixture
def say(keep, clock):
    """Keep each text as a fact, two hours after the last, so that no "she" reaches back to it."""

    def say(*texts, **fields):
        facts = []
        for text in texts:
            clock.advance(hours=2)
            facts.append(keep(text, **fields))
        return facts[-1]

    return say


@pytest.fixture
def end(library):
    """Do to a fact what the judge does on a later one."""
    return lambda earlier, later, truth="earlier": revise(
        library, earlier, "superseded", truth=truth, superseded_by=later.id
    )
