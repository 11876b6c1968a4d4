"""Score the distiller on the held-back third, and time it: `python -m tests.benchmarks.distiller`."""

import os
import random
import tempfile
import time
from contextlib import closing, contextmanager

from core.library import Library
from core.recall.model import Model
from tests.core.distil import labelled
from tests.support import Calls

SAVES, BULK = 10, 10_000


@contextmanager
def scratch(semantic):
    with tempfile.TemporaryDirectory() as home:
        environ = {**os.environ, "MEMTRAY_HOME": home, "MEMTRAY_WORKSPACE": "", "MEMTRAY_SEMANTIC": str(int(semantic))}
        with closing(Library(environ)) as library:
            if semantic:
                library.part(Model).prepare()
            yield Calls(library)


def score(call):
    for language in ("en", "zh", "*"):
        messages = labelled.messages(True, language)
        facts, junk = labelled.shares_kept(call.library, messages)
        print(f"  {language:2} {len(messages)} messages: keeps {facts:.1%} of facts and {junk:.1%} of junk")
    for label in ("compatible", "changed"):
        outcomes = labelled.say_pairs(call, label, held_back=True)
        print(f"  {len(outcomes)} {label} pairs: {sum(each[2] for each in outcomes) / len(outcomes):.1%} superseded")
    firsts = [call("search", scope=scope, query=older)["results"][:1] for scope, (older, _), _ in outcomes]
    newer = sum(result["message_id"] == "m2" for first in firsts for result in first)
    print(f"  searching for the older fact's own words finds the newer first in {newer / len(outcomes):.1%}")


def seconds(work, *arguments):
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def invented(count, chance):
    """Labelled messages, each made unlike the rest so that no cache helps."""
    pool = [each.text for each in labelled.messages(False)]
    return [f"{chance.choice(pool).rstrip('.。')} {''.join(chance.choices('bcdfgklmnprstaeiou', k=7))}" for _ in range(count)]


def time_saves(call):
    chance, encoder = random.Random(0), call.library.part(Model).encoder

    def save(texts):
        call.say(*texts)
        return seconds(call, "save")

    save(invented(200, chance))
    if encoder:
        saving = sum(save(invented(20, chance)) for _ in range(SAVES))
        encoding = sum(seconds(encoder.encode, invented(20, chance)) for _ in range(SAVES))
        print(f"  a save of 20 messages takes {saving / encoding:.2f} times the CPU time of encoding them")
    for stage in ("first", "second"):
        print(f"  {stage} {BULK} messages: {BULK / save(invented(BULK, chance)):.0f} saved a CPU second")


if __name__ == "__main__":
    for semantic in (False, True):
        print("with the encoder" if semantic else "without the encoder")
        for measure in (score, time_saves):
            with scratch(semantic) as calls:
                measure(calls)
