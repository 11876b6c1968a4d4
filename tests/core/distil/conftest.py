import pytest

from core.fragments.records import select_fragments


@pytest.fixture
def keep(call, library, clock):
    """Say each text a minute after the last, save, and return all the scope's fragments, oldest first."""

    def keep(*texts, scope="owner", **fields):
        for text in texts:
            clock.advance(minutes=1)
            call.say(text, scope=scope, **fields)
        call("save", scope=scope)
        return select_fragments(library, "WHERE scope = ? ORDER BY seq", (scope,))

    return keep
