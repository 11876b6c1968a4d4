"""Every operation in the registry, from every scope, with every id in the store: nothing crosses.

Each scope's memory holds a key and a secret side by side. Arguments may name any key, and no answer another's secret.
"""

import json
import random
import subprocess

import pytest
from msgspec import inspect

from core.chats.folders import locate
from core.errors import UserError
from core.operations.registry import operations
from core.scopes import Role, View
from tests.support import require

CHATS = [
    "whatsapp:120363000000000001@g.us",
    "whatsapp:+15550000002",
    "whatsapp:15550000002@lid",
    "telegram:15550000002",
    "slack:Ab",
    "slack:aB",
]
SCOPES = ["owner", *CHATS]
KEY = dict(zip(SCOPES, "amber birch cedar dune elm fern gorse".split(), strict=True))
SECRET = {scope: f"zq{key[::-1]}xv" for scope, key in KEY.items()}
SHARED = "The lighthouse opens to everybody at nine"
RANDOM_CALLS = 12


def fill(call, scope):
    """Put the scope's secret everywhere that text is kept, and return the ids of it all."""
    key, secret = KEY[scope], SECRET[scope]
    said = [f"We decided to paint the {key} lighthouse {secret}.", f"我喜欢{key}灯塔的{secret}。"]
    # One host thread for all, as when several people's DMs share one.
    call.say(*said, scope=scope, thread="main", speaker=f"Pat {secret}")
    call("save", scope=scope)
    call.say(f"My {key} lighthouse ticket is {secret}.", scope=scope, thread=key)
    ids = [
        call("memory_fragment_add", scope=scope, content=f"{kind} {key} lighthouse {secret}")["id"]
        for kind in ("Kept: the tall", "Thrown out, a sketch of some", "Reworded story about one")
    ]
    call("memory_fragment_delete", scope=scope, id=ids[1])
    call("memory_fragment_update", scope=scope, id=ids[2], content=f"New tale of the {key} lighthouse {secret}")
    for _ in range(2):
        call("chat_outgoing", scope=scope, text=f"{key} lighthouse {secret}")
    if scope == "owner":
        call("hot_add", kind="major", text=f"Bought the {key} lighthouse {secret}")
        call("synonym_map_add", key="lighthouse", synonyms=[secret])
    else:
        call("chat_update", id=scope, name=f"{key} {secret}", assistants=[{"name": secret}])
        call("chat_log", id=scope, content=f"Visit the {key} lighthouse {secret}")
    found = call("search", scope=scope, query="lighthouse 灯塔", limit=50)["results"]
    return sorted({*ids, *(each["id"] for each in found if each["scope"] == scope)})


class Guesser:
    """Makes arguments from an operation's declared types, out of whatever might open a door."""

    def __init__(self, ids, own_secret, folder):
        self.chance, self.ids = random.Random(6), ids
        self.words = [
            "lighthouse",
            "灯塔",
            f"I love the lighthouse {own_secret}",
            *KEY.values(),
            *SCOPES,
            "all",
            "main",
        ]
        self.by_name = {"path": [str(folder), "MEMORY.md"], "thread": ["main", *KEY.values()]}

    def attempts(self, operation):
        fields = inspect.type_info(operation.arguments).fields
        for _ in range(RANDOM_CALLS):
            yield self.object(fields)
        for field in (each for each in fields if each.name in ("id", "ids")):
            for id in self.ids:
                yield self.object(fields) | {field.name: [id] if field.name == "ids" else id}

    def object(self, fields):
        chosen = [field for field in fields if field.required or self.chance.random() < 0.3]
        return {field.name: self.value(field.type, field.name) for field in chosen}

    def value(self, kind, name):
        pick = self.chance.choice
        match kind:
            case inspect.Metadata():
                return self.value(kind.type, name)
            case inspect.UnionType():
                return self.value(pick(kind.types), name)
            case inspect.StructType():
                return self.object(kind.fields)
            case inspect.CollectionType():
                return [self.value(kind.item_type, name) for _ in range(2)]
            case inspect.LiteralType():
                return pick(kind.values)
            case inspect.IntType() | inspect.FloatType():
                return pick([kind.ge or 0, min(kind.le or 800, 800)])
            case inspect.BoolType():
                return pick([True, False])
            case inspect.StrType():
                return pick(self.ids if name in ("id", "ids") else self.by_name.get(name, self.words))
        return None


def kept_by(library, scope):
    """Everything that is stored of a scope."""
    # A thread's fill is left out: scopes that share a host's thread share its context.
    queries = (
        "* FROM messages WHERE",
        "thread, unsaved FROM threads WHERE",
        "* FROM facts WHERE NOT shared AND",
        "* FROM chat_turns WHERE",
    )
    rows = [list(map(tuple, library.db.rows(f"SELECT {query} scope = ?", (scope,)))) for query in queries]
    return rows, files_in(locate(library, scope).folder) if scope != "owner" else ""


def files_in(folder):
    return "".join(path.read_text("utf-8", "replace") for path in sorted(folder.rglob("*")) if path.is_file())


def leaked(text, scopes):
    return [scope for scope in scopes if SECRET[scope] in text.lower()]


def is_tried(operation, view):
    """The `chat_` operations are how the owner looks into chats on purpose; those with no `scope` are the owner's."""
    on_purpose = view.scope == "owner" and operation.name.startswith("chat_")
    return not on_purpose and (operation.scoped or not view.in_person)


@pytest.mark.parametrize("in_person", [False, True], ids=["agent", "api"])
@pytest.mark.parametrize("scope", ["owner", *CHATS[:3], CHATS[-1]])
def test_nothing_crosses_between_scopes_or_reaches_the_workspace(
    call, library, tmp_path, monkeypatch, scope, in_person
):
    require("git")
    (out := tmp_path / "out").mkdir()
    monkeypatch.chdir(out)
    library.db.run("PRAGMA synchronous = OFF")
    view, others = View(scope, in_person), [other for other in SCOPES if other != scope]
    ids = {each: fill(call, each) for each in SCOPES}
    shared = call("memory_fragment_add", content=SHARED)["id"]
    call("fragment_edit", ids=[shared], shared=True)
    # The owner in person may open any id, and looks after every chat's threads.
    at_large = view == View()
    known = ids[scope] if at_large else [*CHATS, "+15550000002", *(id for each in others for id in ids[each])]
    guesser, before = Guesser([shared, *known], SECRET[scope], out), [kept_by(library, other) for other in others]
    ask, seen, answered = call if in_person else call.as_agent(scope), "", set()

    for operation in sorted(operations().values(), key=lambda each: (each.destroys, not each.reads_only, each.name)):
        for arguments in guesser.attempts(operation) if is_tried(operation, view) else ():
            # An agent may claim any scope; only the owner may share.
            arguments |= {"scope": scope} if in_person else {"scope": guesser.chance.choice([*SCOPES, "all", None])}
            arguments = {name: value for name, value in arguments.items() if not (in_person and name == "shared")}
            try:
                answer = json.dumps(ask(operation.name, **arguments), ensure_ascii=False)
                answered.add(operation.name)
            except UserError as error:
                answer = str(error.describe())
            assert not leaked(answer, others), (operation.name, arguments)
            seen += answer

    assert SECRET[scope] in seen
    assert SHARED in seen
    assert view.in_person or scope == "owner" or call("open", id=shared)["text"] == SHARED
    assert answered >= {"search", "context", "save", "memory_fragment_search", "memory_fragment_view"}
    assert view.role == Role.OWNER or all(view.role in operations()[name].callers for name in answered)
    if not at_large:
        assert [kept_by(library, other) for other in others] == before
        assert not leaked(files_in(out), others)
    for other in others:
        found = call("search", scope=other, query=f"{SECRET[scope]} lighthouse", limit=100)
        assert not leaked(json.dumps([each["text"] for each in found["results"]]), [scope])

    call("heartbeat", force=True)
    history = subprocess.run(["git", "log", "--all", "-p"], cwd=library.workspace, capture_output=True, text=True)
    assert scope == "owner" or SECRET["owner"] in history.stdout
    assert not leaked(files_in(library.workspace) + history.stdout, CHATS)


def test_an_erased_chat_leaves_no_byte_and_the_others_whole(call, library):
    for scope in SCOPES[:3]:
        fill(call, scope)
    erased, other = CHATS[:2]
    before, when = kept_by(library, other), library.clock.iso(library.clock.now() - 60)
    call("chat_erase", id=erased)
    for path in filter(lambda each: each.is_file(), library.places.home.rglob("*")):
        assert SECRET[erased].encode() not in path.read_bytes(), path
    assert kept_by(library, other) == before
    assert [chat["scope"] for chat in call("chat_list")["chats"]] == [other]
    assert call.say("Replayed by the host", scope=erased, time=when)["recorded"] == 0
    library.clock.advance(minutes=1)
    assert call.say("Said afterwards", scope=erased)["recorded"] == 1
