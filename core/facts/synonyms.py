"""The owner's synonyms, in `associations_map.json`: a flat `{key: [synonyms]}` that may be edited by hand."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any

from core.errors import UserError
from core.facts.cleaning import storable
from core.library import Library
from core.problems import watched
from core.scopes import View
from core.store.files import read_text, write_bytes
from core.store.stamps import file_stamp
from core.text.strings import well_formed
from core.text.words import tokens

SynonymMap = dict[str, list[str]]
Phrase = tuple[str, ...]

_PROBLEM = "synonyms"


def phrase_of(text: str) -> Phrase:
    """The text as tokens, so that Chinese matches anywhere and other words only whole."""
    return tuple(tokens(text))


class Synonyms:
    """The map as the file has it now. A key and its synonyms are one group, in which each stands for every other."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._stamp: str | None = None
        self._groups: dict[Phrase, list[dict[Phrase, str]]] = {}
        self._lengths: dict[str, set[int]] = {}

    def matches(self, text: str, view: View | None = None) -> dict[str, list[str]]:
        """For each phrase of the map in the text, its alternatives. A chat's view gets none: the words are private."""
        if view is not None and view.in_chat:
            return {}
        self._refresh()
        groups, lengths = self._groups, self._lengths
        said = phrase_of(text) if groups else ()
        spans = (said[start : start + size] for start, first in enumerate(said) for size in lengths.get(first, ()))
        return {
            groups[span][0][span]: distinct(
                word for group in groups[span] for key, word in group.items() if key != span
            )
            for span in dict.fromkeys(spans)
            if span in groups
        }

    def _refresh(self) -> None:
        """Follow the file. While it is broken, the last good map stays in use and `status` names the line."""
        path = self._library.places.synonyms
        if (stamp := file_stamp(path)) != self._stamp:
            with watched(self._library, _PROBLEM):
                self._index(masked(read_map(path)))
            self._stamp = stamp

    def _index(self, synonyms: SynonymMap) -> None:
        groups: dict[Phrase, list[dict[Phrase, str]]] = {}
        lengths: dict[str, set[int]] = {}
        for key, words in synonyms.items():
            group = {phrase_of(word): word for word in distinct([key, *words])}
            for phrase in group:
                groups.setdefault(phrase, []).append(group)
                lengths.setdefault(phrase[0], set()).add(len(phrase))
        self._groups, self._lengths = groups, lengths


def distinct(words: Iterable[str]) -> list[str]:
    """The first spelling of each phrase, without blanks."""
    first: dict[Phrase, str] = {}
    for word in words:
        first.setdefault(phrase_of(word), word.strip())
    return [word for phrase, word in first.items() if phrase]


def masked(synonyms: SynonymMap) -> SynonymMap:
    return {storable(key): [storable(word) for word in words] for key, words in synonyms.items()}


def read_map(path: Path) -> SynonymMap:
    return parse_map(read_text(path), path)


def parse_map(text: str, path: PurePath) -> SynonymMap:
    """Read a synonym file's text. A key that is written twice keeps both its lists."""
    try:
        pairs = json.loads(text if text.strip() else "{}", object_pairs_hook=tuple)
    except json.JSONDecodeError as error:
        raise _unreadable(path, error.lineno) from None
    if not isinstance(pairs, tuple):
        raise _unreadable(path, 1)
    synonyms: SynonymMap = {}
    for key, value in pairs:
        words: Any = [value] if isinstance(value, str) else value
        if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
            position = max(0, text.find(json.dumps(key, ensure_ascii=False)))
            raise _unreadable(path, text.count("\n", 0, position) + 1)
        synonyms.setdefault(key, []).extend(words)
    return synonyms


def _unreadable(path: PurePath, line: int) -> UserError:
    return UserError(
        "{path} cannot be read at line {line}.",
        'Correct that line; the form is {{"SAO": ["Sword Art Online"]}}. The file was not changed.',
        path=path,
        line=line,
    )


def add_synonyms(library: Library, additions: SynonymMap) -> SynonymMap:
    """Join each list to its key's, and return those keys' lists."""
    joined: SynonymMap = {}
    with _editing(library) as synonyms:
        spellings = {phrase_of(key): key for key in synonyms}
        for given, words in masked(additions).items():
            if not phrase_of(given):
                raise UserError("A synonym needs a key that is not blank.", "Give the word that the others stand for.")
            key = spellings.setdefault(phrase_of(given), given)
            joined[key] = synonyms[key] = _others(key, [*synonyms.get(key, []), *words])
    return joined


def unknown_synonyms(library: Library, offered: SynonymMap) -> SynonymMap:
    """The groups that would add something to the map."""
    known = {phrase_of(key): {*map(phrase_of, words)} for key, words in read_map(library.places.synonyms).items()}
    return {
        key: words
        for key, words in masked(offered).items()
        if (own := phrase_of(key)) and not (own in known and known[own].issuperset(map(phrase_of, _others(key, words))))
    }


def replace_synonyms(
    library: Library, given: str, words: list[str] | None, expected: list[str] | None = None
) -> tuple[str, list[str], list[str]]:
    """Replace a key's list or, with None, remove the key. With `expected`, refuse if the list is no longer that.

    Return the key as the map spells it, its new list and the words that went, all masked.
    """
    with _editing(library) as synonyms:
        key = _existing_key(synonyms, given, expected)
        before, after = synonyms[key], _others(key, map(storable, words or ()))
        if words is None:
            del synonyms[key]
        else:
            synonyms[key] = after
    kept = set(map(phrase_of, after))
    return storable(key), after, [word for word in map(storable, before) if phrase_of(word) not in kept]


def _others(key: str, words: Iterable[str]) -> list[str]:
    own = phrase_of(key)
    return [word for word in distinct(words) if phrase_of(word) != own]


def _existing_key(synonyms: SynonymMap, given: str, expected: list[str] | None) -> str:
    wanted = phrase_of(given)
    key = given if given in synonyms else next((key for key in synonyms if phrase_of(key) == wanted), None)
    if key is None:
        raise UserError(
            "The synonym map has no key “{key}”.",
            "`synonym_map_view` lists the keys, and `synonym_map_add` makes a new one.",
            key=given[:80],
        )
    if expected is not None and expected != [storable(word) for word in synonyms[key]]:
        raise UserError("The synonyms of “{key}” changed meanwhile.", "Look at them again, then retry.", key=key)
    return key


@contextmanager
def _editing(library: Library) -> Iterator[SynonymMap]:
    path = library.places.synonyms
    with library.lock("files"):
        synonyms = read_map(path)
        before = _written(synonyms)
        yield synonyms
        if (after := _written(synonyms)) != before:
            write_bytes(path, well_formed(after).encode())


def _written(synonyms: SynonymMap) -> str:
    """One group a line, which is the easiest to edit."""
    lines = (json.dumps({key: words}, ensure_ascii=False)[1:-1] for key, words in synonyms.items())
    return "{\n" + ",\n".join(f"  {line}" for line in lines) + "\n}\n"
