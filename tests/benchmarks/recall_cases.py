"""Memories with questions about them: the invented ones in tests/data/recall, and benchmark files given by path."""

import hashlib
import json
import random
import sqlite3
from collections import defaultdict
from datetime import datetime, timedelta
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from core.library import Library
from core.models.encoder import Encoder
from core.models.judge import Judge
from core.models.model import Model
from core.models.model_files import ENCODER_ID, JUDGE_GRAPH
from core.recall.engine import Recall
from tests.benchmarks.judging.examples import parse_talk
from tests.benchmarks.judging.lives import lives, scraps
from tests.support import DATA, Calls, FakeClock, scratch_environ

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


def published(path):
    """Each line is `{"messages": [{id, thread, role, speaker, time, text}], "questions": [{text, evidence}]}`.

    Or it is a story: `{"talk": [{days_ago, thread, role, text}], "checks": [{kind, prompt, holds, order}]}`.
    """
    for case in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        if "talk" in case:
            yield _story(path.stem, case)
        else:
            fields = ("id", "thread", "role", "speaker", "time", "text")
            messages = [{name: message[name] for name in fields if name in message} for message in case["messages"]]
            yield Case(path.stem, messages, {each["text"]: set(each["evidence"]) for each in case["questions"]})


def _story(name, story):
    """The evidence for each text that a check wants is the user's latest message with it."""
    today = datetime.fromisoformat(TODAY).replace(hour=0)
    messages = [
        {"id": str(number), "time": (today - timedelta(days=said["days_ago"], minutes=-number)).isoformat()}
        | {field: said[field] for field in ("thread", "role", "text")}
        for number, said in enumerate(story["talk"])
    ]

    def evidence(check):
        for wanted in check.get("holds") or check.get("order", [])[:1]:
            said = (each for each in messages if each["role"] == "user" and wanted.lower() in each["text"].lower())
            yield from [each["id"] for each in said][-1:]

    asked = {check["prompt"]: (check["kind"], set(evidence(check))) for check in story["checks"] if "prompt" in check}
    return Case(name, messages, {prompt: ids for prompt, (kind, ids) in asked.items() if ids or kind == "silent"})


def unseen_lives():
    """The lives that did not train the judge. Whatever was said on a prompt's subjects is evidence."""
    today = datetime.fromisoformat(TODAY)
    for life in lives(held_out=True):
        messages, ids = [], defaultdict(set)
        talk, chance = list(life.talk), random.Random(life.talk[0][0].text)
        for text in chance.sample(scraps(life.language), 20):
            talk.insert(chance.randrange(len(talk)), parse_talk(text))
        for line, turns in enumerate(talk):
            for place, said in enumerate(turns):
                time = today - timedelta(days=2 * (len(talk) - line), minutes=-place)
                about = {"id": f"{line}.{place}", "thread": f"t{line}", "time": time.isoformat()}
                messages.append(about | {"role": said.role, "text": said.text})
                for span in said.spans:
                    ids[span.subject].add(about["id"])
        questions = {each.text: set().union(*map(ids.__getitem__, each.subjects)) for each in life.questions}
        yield Case("unseen-lives", messages, questions)


def one_off_prompts(folder):
    """By language, the prompts in `prompts.jsonl`, whose lines are `{language, text}`. Few of them need a memory."""
    found = defaultdict(list)
    for row in map(json.loads, (folder / "prompts.jsonl").read_text(encoding="utf-8").splitlines()):
        found[row["language"]].append(row["text"])
    return found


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


def load(library, case, scope="owner", saved=False):
    Calls(library)("record", scope=scope, messages=case.messages)
    if saved:
        Calls(library)("save")
    library.part(Recall).settle()


def library_of(case, folder, saved=True):
    """The case's store. It is kept in the work folder, for as long as the judge stays the same."""
    judge = hashlib.sha256(JUDGE_GRAPH.read_bytes()).hexdigest()[:8] + "-unsaved" * (not saved)
    home = folder / judge / hashlib.sha256(json.dumps(case.messages).encode()).hexdigest()[:12]
    library = Library(scratch_environ(home), clock=FakeClock(TODAY))
    model = library.part(Model)
    model.prepare()
    model._encoder, model._judge = _models(model.folder, folder)
    load(library, case, saved=saved)
    return library


@cache
def _models(model_folder, folder):
    """One encoder and judge for all stores. The vectors are kept in the work folder."""
    kept = sqlite3.connect(folder / f"vectors-{ENCODER_ID}.db", isolation_level=None, check_same_thread=False)
    encoder = Encoder(model_folder)
    kept.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF")
    kept.execute("CREATE TABLE IF NOT EXISTS vectors (text TEXT PRIMARY KEY, vector BLOB)")
    encoder.vector, judge = partial(_kept_vector, kept, encoder.vector), Judge(encoder)
    return encoder, judge


def _kept_vector(kept, encode, text):
    if found := kept.execute("SELECT vector FROM vectors WHERE text = ?", (text,)).fetchone():
        return np.frombuffer(found[0], np.float32)
    kept.execute("REPLACE INTO vectors VALUES (?, ?)", (text, (vector := encode(text)).tobytes()))
    return vector


def _lines(name):
    return (DATA / "recall" / name).read_text(encoding="utf-8").splitlines()
