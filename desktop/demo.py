"""`memtray --demo`: a throwaway home, filled by replaying an invented story through the real operations."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from assets import FOLDER
from core.clock import DAY, Clock
from core.library import Library
from core.operations.registry import call
from core.scopes import OWNER
from desktop.requirements import require_sqlite

# Nothing else is passed on, so that no variable can lead the demo to the user's memory or agents.
_HARMLESS = (
    *("PATH", "SYSTEMROOT", "LANG", "LC_", "TZ", "MEMTRAY_MODEL_DIR", "MEMTRAY_SEMANTIC"),
    *("HF_ENDPOINT", "HF_HUB_", "SSL_", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"),
)
_SECONDS_BETWEEN_LINES = 40
_NIGHT = time(22, 5)


Step = tuple[str, dict[str, Any]]


class _Talk(Struct, kw_only=True):
    thread: str
    lines: list[tuple[str, str]]
    scope: str = OWNER
    project: str | None = None
    tokens: int | None = None


class _Scene(_Talk, kw_only=True):
    ago: int
    at: time
    then: tuple[Step, ...] = ()


class _Story(Struct):
    first: list[Step]
    scenes: list[_Scene]
    live: _Talk


class _StoryClock(Clock):
    """Stands wherever the story has got to."""

    present = 0.0

    def now(self) -> float:
        return self.present


@contextmanager
def demo_environment(environ: Mapping[str, str]) -> Iterator[dict[str, str]]:
    """Yield the environment of a filled demo home, which is removed afterwards."""
    with tempfile.TemporaryDirectory(prefix="memtray-demo-", ignore_cleanup_errors=True) as folder:
        demo = {name: value for name, value in environ.items() if name.upper().startswith(_HARMLESS)}
        demo |= {"HOME": folder, "USERPROFILE": folder, "MEMTRAY_HOME": str(Path(folder, "memtray"))}
        require_sqlite()
        with closing(Library(demo)) as library:
            fill_demo(library)
        yield demo


def fill_demo(library: Library) -> None:
    """Replay the story into an empty library, so that it ends at the library's present."""
    story = msgspec.toml.decode((FOLDER / "demo" / "story.toml").read_bytes(), type=_Story)
    clock = _StoryClock()
    clock.zone = library.clock.zone
    # If the model has yet to be downloaded, the app judges the story once it is there.
    with closing(Library(library.environ, clock=clock, chance=library.chance)) as past:
        clock.present = library.clock.now() - (story.scenes[0].ago + 1) * DAY
        for operation, arguments in story.first:
            call(past, operation, arguments)
        for scene in story.scenes:
            day = library.clock.today() - timedelta(days=scene.ago)
            clock.present = clock.moment(datetime.combine(day, scene.at))
            _say(past, clock, scene)
            call(past, "save")
            for operation, arguments in scene.then:
                call(past, operation, arguments | {"scope": scene.scope})
            clock.present = clock.moment(datetime.combine(day, _NIGHT))
            call(past, "heartbeat")
        clock.present = library.clock.now() - len(story.live.lines) * _SECONDS_BETWEEN_LINES
        _say(past, clock, story.live)


def _say(library: Library, clock: _StoryClock, talk: _Talk) -> None:
    messages = []
    for who, text in talk.lines:
        clock.present += _SECONDS_BETWEEN_LINES
        said = {"text": text, "thread": talk.thread, "time": clock.iso(clock.present), "project": talk.project}
        messages.append(said | {"owner": {}, "assistant": {"role": "assistant"}}.get(who, {"speaker": who}))
    call(library, "record", {"messages": messages, "scope": talk.scope, "tokens": talk.tokens})
