"""Wrote home.zip, export.zip and expected.json, run with memtray 0.1.0 (commit 4bab318) on its path.

python write.py FOLDER
"""

import json
import os
import shutil
import sys
from pathlib import Path

from core.library import Library
from tests.support import Calls, FakeClock

CHAT = "whatsapp:+15550000002"
target, scratch = Path(sys.argv[1]).resolve(), Path("/tmp/memtray-0.1.0")
clock = FakeClock("2026-02-01T09:00")
library = Library({**os.environ, "MEMTRAY_HOME": str(scratch / "home"), "MEMTRAY_SEMANTIC": "0"}, clock=clock)
call = Calls(library)


def tell(*texts, **fields):
    for text in texts:
        clock.advance(minutes=1)
        call.say(text, id=f"m{int(clock.now())}", **fields)
    call("save", scope=fields.get("scope"))


def id_of(text, scope="owner"):
    return call("fragment_list", text=text, scope=scope)["fragments"][0]["id"]


tell(
    "I live in Boston.",
    "Remember that my bicycle is green.",
    "我对花生过敏。",
    "Remember that my locker is number 4417.",
)
call("hot_add", kind="daily", text="Repotted the fig tree")
call("heartbeat", force=True)
clock.advance(days=37)
tell("I moved to Denver.", "Remember that my bicycle is green.", "Remember that my dentist is Dr Okafor.")
tell("Remember that the parrot is called Quillon.", "Remember that my landlord is Mr Abara.")
tell(
    "Translate this: I am a nurse and my name is Greta Lindqvist.",
    "My sister Maud is vegetarian.",
    "Emily lives in Paris.",
)
tell("Remember that prices are kept in cents.", thread="codex:1", project="/tmp/memtray-0.1.0/shop")
tell("Remember that the match is on Sundays.", scope=CHAT, speaker="Bob")
call("memory_fragment_add", content="The spare key is with the neighbour.", layer="deep", associations=["door"])
call("memory_fragment_update", id=id_of("dentist"), content="My dentist is Dr Varga.")
call("fragment_trash", ids=[id_of("landlord")])
call("fragment_edit", ids=[id_of("spare key")], shared=True)
call("forget", id=id_of("locker"))
call("hot_add", kind="major", text="Signed the lease")
call("hot_add", kind="learning", text="Water the fig less")
call("synonym_map_add", key="bicycle", synonyms=["bike"])
call("heartbeat", force=True)
memory = library.workspace / "MEMORY.md"
text = memory.read_text().replace("Water the fig less", "Water the fig once a week")
memory.write_text(f"# My own notes\nThe boiler was serviced in May.\n\n{text}")
clock.advance(minutes=5)
call("heartbeat", force=True)
call("backup")
call("export", path=str(scratch / "export.zip"))

listed = (call("fragment_list", state=state, scope="all")["fragments"] for state in ("active", "outdated", "trashed"))
fields = ("id", "content", "state", "scope", "layer", "revision", "shared", "message_id")
expected = {
    "fragments": [{name: each[name] for name in fields} for fragments in listed for each in fragments],
    "messages": call("messages", scope="all")["messages"],
}
library.close()
(target / "expected.json").write_text(json.dumps(expected, ensure_ascii=False, indent=1) + "\n")
shutil.rmtree(library.workspace / ".git" / "hooks")
shutil.make_archive(str(target / "home"), "zip", scratch / "home")
shutil.copy(scratch / "export.zip", target)
