"""Starting a chat's folder, and keeping its name and participants in meta.json."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from core.chats.folders import FILES, Chat, locate
from core.chats.ids import ChatType, canonical_scope, chat_scope, visible
from core.chats.meta import Meta, edit_meta, entries, read_meta
from core.errors import UserError
from core.journal import gaps
from core.library import Library
from core.scopes import OWNER
from core.store.files import make_private_folder
from core.text.secrets import mask_secrets
from core.text.strings import well_formed


class Participant(NamedTuple):
    name: str | None
    id: str | None = None


def note_chat(
    library: Library,
    scope: str,
    *,
    type: ChatType | None = None,
    name: str | None = None,
    participants: Iterable[Participant] = (),
) -> None:
    """Keep what a host or an export says of a chat. What meta.json already has wins, and no news writes nothing."""
    if scope == OWNER or is_closed(library, scope):
        return
    people = [_entry(scope, person) for person in dict.fromkeys(participants) if any(person)]

    def add(meta: Meta) -> Meta:
        named = {"name": clean(name)} if name and not meta.get("name") else {}
        known = entries(meta, "participants")
        return meta | named | ({"participants": joined} if (joined := _joined(known, people)) != known else {})

    with library.lock("files"):
        edit_meta(start_chat(library, scope, type).meta, add)


def told_apart(library: Library, scope: str, person: Participant, met: Iterable[Participant] = ()) -> Participant:
    """A speaker is known by name. So where another member of a group had the name first, the id's end is added to it.

    `met` are those who have spoken before, and are not yet noted.
    """
    if scope == OWNER or not all(person) or (chat := locate(library, scope, "group")).type != "group":
        return person
    own = _entry(scope, person)
    known = [*entries(read_meta(chat.meta), "participants"), *(_entry(scope, each) for each in met)]
    first = next((each["id"] for each in known if each.get("id") and each.get("name") == own["name"]), own["id"])
    return person if first == own["id"] else person._replace(name=f"{person.name} ({own['id'].split('@')[0][-4:]})")


def is_closed(library: Library, scope: str) -> bool:
    """Whether the chat is excluded, or all capture is paused."""
    return gaps.gap_is_open(library, scope) or gaps.gap_is_open(library)


def start_chat(library: Library, scope: str, type: ChatType | None = None) -> Chat:
    """Return the chat, making its folder and files if it is new."""
    chat = locate(library, scope, type)
    if chat.meta.exists():
        return chat
    first = {
        "type": chat.type,
        "jid" if chat.type == "group" else "phone": scope.partition(":")[2],
        "name": "",
        "created": f"{datetime.fromtimestamp(library.clock.now(), UTC):%Y-%m-%dT%H:%M:%SZ}",
        "scope": scope,
        "participants": [],
        "relationship": "",
    }
    with library.lock("files"):
        for folder in reversed(chat.folder.relative_to(library.places.home).parents):
            make_private_folder(library.places.home / folder)
        make_private_folder(chat.folder)
        for name in FILES[chat.type]:
            chat.file(name).touch(0o600)
        edit_meta(chat.meta, lambda meta: first | meta)
    return chat


def chat_name(library: Library, scope: str) -> str:
    return name_in(read_meta(locate(library, canonical_scope(scope)).meta), scope)


def name_in(meta: Meta, scope: str) -> str:
    """The chat's name, or failing that its id."""
    return clean(str(meta.get("name") or "")) or scope.partition(":")[2]


def person_id(scope: str, id: str) -> str:
    """One spelling for a sender in this chat."""
    try:
        return chat_scope(scope.partition(":")[0], clean(id)).partition(":")[2]
    except UserError:
        return clean(id)


def clean(name: str) -> str:
    return mask_secrets(visible(well_formed(name)))


def _entry(scope: str, person: Participant) -> Meta:
    return {"name": clean(person.name or "")} | ({"id": person_id(scope, person.id)} if person.id else {})


def _joined(known: list[Meta], people: list[Meta]) -> list[Meta]:
    """Two ids are two people, whatever their names. An entry that lacks its name or its id is completed."""
    joined = list(known)
    by_id = {str(each["id"]): place for place, each in enumerate(known) if each.get("id")}
    by_name = {str(each["name"]): place for place, each in enumerate(known) if each.get("name")}
    for person in people:
        place, namesake = by_id.get(person.get("id", "")), by_name.get(person["name"])
        if place is None and namesake is not None and not (person.get("id") and joined[namesake].get("id")):
            place = namesake
        if place is None:
            place = len(joined)
            joined.append(person)
        joined[place] = joined[place] | {key: new for key, new in person.items() if new and not joined[place].get(key)}
        if id := person.get("id"):
            by_id[id] = place
        if person["name"]:
            by_name[person["name"]] = place
    return joined
