"""Any number of invented messages and questions, half in Chinese, with a long-tailed vocabulary.

Each message is a labelled one from tests/data/distil with a few random words added, so that no two are alike.
"""

import random
from datetime import datetime, timedelta
from importlib.util import find_spec
from itertools import accumulate
from pathlib import Path

from tests.support import DATA

_WORDS = 40_000
_THREAD_LENGTH = 200


class Corpus:
    def __init__(self, seed):
        self._chance = random.Random(seed)
        self._sentences = {language: _sentences(language) for language in ("en", "zh")}
        self._words = {"en": _english_words(self._sentences["en"]), "zh": _chinese_words()}
        self._zipf = list(accumulate(1 / (rank + 20) for rank in range(_WORDS)))

    def text(self):
        language = self._chance.choice(("en", "zh"))
        sentence, words = self._chance.choice(self._sentences[language]), self._some_words(language, 2, 9)
        return f"{sentence.rstrip('.。')}{', ' if language == 'en' else '，'}{words}"

    def question(self):
        language = self._chance.choice(("en", "zh"))
        forms = {
            "en": ("What did I say about {}?", "when did we decide on {} last year", "{}"),
            "zh": ("我之前说过{}吗？", "上个月我们聊的{}是怎么回事", "{}"),
        }
        if self._chance.random() < 0.3:
            return self._chance.choice(self._sentences[language])
        return self._chance.choice(forms[language]).format(self._some_words(language, 1, 4))

    def messages(self, count, name="m"):
        """Yield messages that end now, some 270 a day, as a million would take ten years."""
        start = datetime.now() - timedelta(seconds=320 * count)
        for number in range(count):
            thread, place = divmod(number, _THREAD_LENGTH)
            time = start + timedelta(seconds=320 * thread * _THREAD_LENGTH + 30 * place)
            role = "assistant" if number % 2 else "user"
            yield {
                "id": f"{name}{number}",
                "thread": f"{name}{thread}",
                "role": role,
                "time": time.isoformat(),
                "text": self.text(),
            }

    def _some_words(self, language, fewest, most):
        words = self._chance.choices(
            self._words[language], cum_weights=self._zipf, k=self._chance.randint(fewest, most)
        )
        return (" " if language == "en" else "").join(words)


def _sentences(language):
    lines = (DATA / "distil" / f"messages.{language}.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def _english_words(sentences):
    chance = random.Random(0)
    real = sorted({word.lower() for sentence in sentences for word in sentence.split() if word.isalpha()})
    chance.shuffle(real)
    return (real + [chance.choice(real)[:4] + chance.choice(real)[-4:] for _ in range(_WORDS)])[:_WORDS]


def _chinese_words():
    entries = (Path(find_spec("jieba").origin).parent / "dict.txt").read_text(encoding="utf-8").splitlines()
    counted = [(int(count), word) for word, count, _ in map(str.split, entries) if len(word) > 1]
    return [word for _, word in sorted(counted, reverse=True)[:_WORDS]]
