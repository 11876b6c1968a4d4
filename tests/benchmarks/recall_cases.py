"""Memories with questions about them: the invented ones in tests/data/recall, and benchmark files given by path."""

import json
import random
from collections import defaultdict
from datetime import datetime, timedelta
from typing import NamedTuple

from core.recall.engine import Recall
from tests.support import DATA, Calls

TODAY = "2026-06-15T12:00"
LIVES = ("life-en", "life-zh", "home-en", "home-zh")
INVENTED = ("facts-zh", "people-zh", "facts-en", "chat-zh", "chat-en", "agent", "coding", "mates", *LIVES)


class Case(NamedTuple):
    """`questions` maps each query to the ids of its evidence."""

    name: str
    messages: list[dict]
    questions: dict[str, set[str]]


def invented(name):
    messages, questions = [], defaultdict(set)
    for number, line in enumerate(_lines(f"{name}.txt")):
        if line.startswith("@"):
            _, thread, start = line.split()
            time = datetime.fromisoformat(start)
            continue
        said, _, asked = line.partition(" => ")
        speaker, _, text = said.partition(": ")
        time += timedelta(seconds=30)
        who = {"role": speaker} if speaker in ("user", "assistant") else {"speaker": speaker}
        id = f"{name}:{number}"
        messages.append({"id": id, "thread": f"{name}:{thread}", "time": time.isoformat(), "text": text} | who)
        for query in filter(None, asked.split(" | ")):
            questions[query].add(id)
    return Case(name, messages, dict(questions))


def needing_no_memory(unseen=False):
    return _lines("unseen-no-memory.txt" if unseen else "no-memory.txt")


def needing_memory():
    """Prompts with no memory to answer them, which show only how people ask for one."""
    return Case("prompts", invented("agent").messages[:1], dict.fromkeys(_lines("needs-memory.txt"), ()))


def published(path):
    """Each line is `{"messages": [{id, thread, speaker, time, text}], "questions": [{text, evidence}]}`."""
    for case in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        fields = ("id", "thread", "role", "speaker", "time", "text")
        messages = [{name: message[name] for name in fields if name in message} for message in case["messages"]]
        yield Case(path.stem, messages, {each["text"]: set(each["evidence"]) for each in case["questions"]})


def together(name, *cases):
    messages = [message for case in cases for message in case.messages]
    return Case(name, messages, {query: ids for case in cases for query, ids in case.questions.items()})


def mixed():
    return together("mixed", *map(invented, ("facts-zh", "chat-zh", "chat-en", "agent")))


def beginnings():
    """Stores of one to five memories, as a new user has."""
    chance = random.Random(0)
    for life in map(invented, LIVES):
        for size in (1, 1, 1, 2, 2, 3, 3, 4, 5, 5):
            messages = chance.sample(life.messages, size)
            ids = {message["id"] for message in messages}
            yield Case("tiny", messages, {query: each for query, each in life.questions.items() if each <= ids})


def load(library, case, scope="owner"):
    Calls(library)("record", scope=scope, messages=case.messages)
    library.part(Recall).settle()


def _lines(name):
    return (DATA / "recall" / name).read_text(encoding="utf-8").splitlines()
