"""Everyday topics, which link a query to a memory that has none of its words: a restaurant to an allergy."""

from collections import defaultdict
from collections.abc import Mapping

from core.text import words

_MOST_ASKED = 6


def _read() -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """By term, the topics that it calls up in a query, and those that it puts a memory in."""
    asking, telling = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    lines = (line for line in words.listed("topics.txt").splitlines() if line and not line.startswith("#"))
    for number, line in enumerate(lines):
        for found, listed in ((asking, line.replace(">", "")), (telling, line.rpartition(">")[2])):
            for term in set(map(words.stem, listed.split())):
                found[term].append(f"topic:{number}")
    return asking, telling


_ASKING, _TELLING = _read()


def told(terms: set[str]) -> list[str]:
    """The topics of a memory, as index terms."""
    return [topic for term in _TELLING.keys() & terms for topic in _TELLING[term]]


def asked(weights: Mapping[str, float]) -> dict[str, float]:
    """The main topics of a query, each with the weight of the weightiest term that calls it up."""
    found: dict[str, float] = {}
    for term in sorted(weights, key=lambda term: -weights[term]):
        for topic in _ASKING.get(term, ()):
            found.setdefault(topic, weights[term])
    return dict(list(found.items())[:_MOST_ASKED])
