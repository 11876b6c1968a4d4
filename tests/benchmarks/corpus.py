"""Any number of messages and questions, from the real conversations in a folder of JSON Lines files.

Each line is `{"messages": [{thread, role, speaker, text}], "questions": [{text}]}`, or a lone prompt, `{"text"}`.
With no folder, the text is that which was invented for the judge.
"""

import json
import random
from datetime import datetime, timedelta
from itertools import count, groupby, islice

from tests.benchmarks.judging.examples import lines, parse_prompt, parse_talk

_THREAD_LENGTH = 200


class Corpus:
    def __init__(self, seed, folder=None):
        self._chance = random.Random(seed)
        self._threads, self._questions = _real(folder) if folder else _invented()
        self._short = [each["text"] for thread in self._threads for each in thread if len(each["text"]) < 300]
        random.Random(0).shuffle(self._threads)

    def text(self):
        """A short message that no store holds yet."""
        return f"{self._chance.choice(self._short)} ({self._chance.randrange(10**6)})"

    def question(self):
        return self._chance.choice(self._questions)

    def messages(self, size, name="m"):
        """Yield messages that end now, some 270 a day. Once the text is used up it comes again, with a number added."""
        start = datetime.now() - timedelta(seconds=320 * size)
        for number, message in enumerate(islice(self._endless(name), size)):
            yield message | {"id": f"{name}{number}", "time": (start + timedelta(seconds=320 * number)).isoformat()}

    def _endless(self, name):
        for turn in count():
            for number, thread in enumerate(self._threads):
                for each in thread:
                    who = {field: each[field] for field in ("role", "speaker") if field in each}
                    yield who | {"thread": f"{name}{turn}-{number}", "text": each["text"] + f" ({turn})" * bool(turn)}


def _real(folder):
    threads, questions = [], []
    for path in sorted(folder.glob("*.jsonl")):
        for case in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            said = case.get("messages") or case.get("talk") or [case]
            threads += [list(thread) for _, thread in groupby(said, lambda each: each.get("thread"))]
            questions += [each["text"] for each in case.get("questions", ())]
    return threads, questions


def _invented():
    said = [{"role": turn.role, "text": turn.text} for *_, line in lines("talk") for turn in parse_talk(line)]
    threads = [said[start : start + _THREAD_LENGTH] for start in range(0, len(said), _THREAD_LENGTH)]
    return threads, [parse_prompt(line).text for *_, line in lines("prompts")]
