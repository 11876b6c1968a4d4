"""Training cases on what one statement does to another, and on whether a statement is news."""

from collections import defaultdict

import numpy as np

from core.models import judge, windows
from core.models.centring import centred
from core.models.verdicts import NEWS, RELATIONS
from tests.benchmarks.judging import examples
from tests.benchmarks.judging.cases import CaseMaker, Search
from tests.benchmarks.judging.examples import NEWS_OF
from tests.benchmarks.judging.subjects import UNCHANGED, Subjects

LANGUAGES = ("en", "zh")
DRAWN_PAIRS, DRAWN_DEBTS = 1600, 450
# How often a round takes each line of a topic.
PAIR_SHARES = {"short": 0.4, "numbers": 2, "occasions": 3, "partial": 2}
# A neighbour this close to a pair's own earlier statement may well be changed by the later one too.
SAME_SUBJECT, ANOTHER_SUBJECT = 0.14, 0.3


class PairMaker(CaseMaker):
    def __init__(self, encoder, seed):
        super().__init__(encoder, seed)
        self.pairs = [(language, topic, examples.parse_pair(line)) for language, topic, line in examples.lines("pairs")]
        self.earlier = {
            language: [pair.earlier for each, topic, pair in self.pairs if each == language and topic != "short"]
            for language in LANGUAGES
        }
        self.subjects = {language: Subjects(language, self.chance, self.vectors) for language in LANGUAGES}

    def relations(self):
        for language, topic, pair in self.pairs:
            for _ in range(self.times(PAIR_SHARES.get(topic, 0.6))):
                yield self.pair(language, *pair)
                yield from self.news(language, pair, 0.4)
        for language in LANGUAGES:
            # The short pairs share a few subjects, so that another's earlier statement is too often changed as well.
            pairs = [pair for each, topic, pair in self.pairs if each == language and topic != "short"]
            for earlier, later in self.neighbours(pairs, len(pairs) // 8):
                yield self.pair(language, ["none"], earlier, later)
            for _ in range(DRAWN_PAIRS):
                drawn = self.subjects[language].pair()
                yield self.pair(language, *drawn)
                yield from self.news(language, drawn, 0.2 if drawn.labels in (["cancels"], ["done"]) else 0.03)
            for pair in self.chance.sample(pairs, len(pairs) // 60):
                yield self.pair(language, ["repeat"], pair.earlier, pair.earlier)

    def debts(self):
        """A debt is settled only by news of paying, and only where that names the same person."""
        written = defaultdict(list)
        for language, _, line in examples.lines("debts"):
            label, text = line.split(": ", 1)
            written[language, label].append(text)

        def said(language, label, names):
            text = examples.chosen(self.chance.choice(written[language, label]), self.chance)
            name, owed = self.chance.choice(names), self.chance.choice(written[language, "sum"])
            return text.replace("<X>", name).replace("<N>", owed)

        for language in LANGUAGES * DRAWN_DEBTS:
            own, other = (each.split("; ") for each in self.chance.sample(written[language, "who"], 2))
            debt, paid, unpaid = (said(language, *x) for x in (("owes", own[:1]), ("paid", own), ("unpaid", own)))
            yield self.pair(language, ["done"], debt, paid)
            yield self.pair(language, ["none"], debt, said(language, "news", own))
            if self.maybe(0.6):
                yield self.pair(language, ["none"], debt, said(language, "paid", other))
            if self.maybe(0.6):
                yield self.pair(language, ["adds", "repeat"], debt, unpaid)
            if self.maybe(0.3):
                yield self.sounding(language, paid, {"ending"})
                yield self.sounding(language, unpaid, {"state"})

    def strangers(self):
        """Two statements in different languages, taken at random, and so on different subjects."""
        sides = [
            [pair for each, topic, pair in self.pairs if each == language and topic != "short"]
            for language in LANGUAGES
        ]
        for _ in range(len(self.pairs) // 30):
            first, second = map(self.chance.choice, self.chance.sample(sides, 2))
            yield self.pair("en", ["none"], first.earlier, second.later)

    def news(self, language, pair, share):
        """The later half of a pair that changes something is news. The earlier half is not."""
        if set(pair.labels) <= NEWS_OF.keys() and self.maybe(share):
            case = self.sounding(language, pair.later, {NEWS_OF[label] for label in pair.labels})
            yield case._replace(search=self.search_for_earlier(language, pair))
        if pair.labels != UNCHANGED and self.maybe(share):
            yield self.sounding(language, pair.earlier, {"state"})

    def search_for_earlier(self, language, pair):
        query, wanted, *rivals = self.centred(
            [pair.later, pair.earlier, *self.chance.sample(self.earlier[language], 40)]
        )
        among = np.array([wanted, *(each for each in rivals if each @ wanted < ANOTHER_SUBJECT)])
        return Search(query, among, np.arange(len(among)) == 0)

    def sounding(self, language, text, labels):
        window = windows.statement_window(self.encoder, self.noise(language)(text))
        return self.answered(window, [judge.NEWS_COLUMNS.start + NEWS.index(label) for label in labels])

    def neighbours(self, pairs, count):
        """Later statements, each with a near neighbour from another pair, as a store would offer it."""
        earlier, later = (self.vectors([pair[side] for pair in pairs]) for side in (1, 2))
        for number in self.chance.sample(range(len(pairs)), count):
            # A person's store is small, so its nearest statements are not very near.
            store = np.array(self.chance.sample(range(len(pairs)), min(len(pairs), 250)))
            store = store[earlier[store] @ earlier[number] < SAME_SUBJECT]
            nearest = store[np.argsort(earlier[store] @ -later[number])[:5]]
            yield pairs[self.chance.choice(nearest)].earlier, pairs[number].later

    def centred(self, texts):
        known = self.encoder.__dict__.setdefault("training_vectors", {})
        known.update({text: centred(self.encoder.vector(text)) for text in texts if text not in known})
        return np.stack([known[text] for text in texts])

    def vectors(self, texts):
        """As seen from their own mean."""
        vectors = self.centred(texts)
        vectors -= vectors.mean(axis=0)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def pair(self, language, labels, earlier, later):
        window = windows.pair_window(self.encoder, self.noise(language)(earlier), self.noise(language)(later))
        return self.answered(window, [RELATIONS.index(label) for label in labels])
