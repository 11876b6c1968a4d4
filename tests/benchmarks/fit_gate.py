"""Fit the models behind `relevance`, from which `context` decides whether to speak. Run by fit_ranking."""

from collections import Counter

import numpy as np

from core.recall.need import need_by_rule
from core.recall.query import both_ends, read_query
from core.recall.ranking import Network, Scorer
from core.recall.relevance import phrasing, relevance_features
from tests.benchmarks.fit_examples import FOLDS
from tests.benchmarks.judging.examples import lines, parse_prompt
from tests.support import FakeClock

LEADING = 10
HIDDEN, NETWORKS, STEPS, BATCH, DECAY = 8, 3, 800, 768, 0.0003
FEWEST_USES, PHRASING_DECAY = 4, 0.0004
# How much a query of each set counts. Questions about friends' chats are many, and unlike what people ask an agent.
COUNTS = {"locomo": 0.3, "madial-en": 0.3, "madial-zh": 0.3, "keywords": 0.3, "beam": 2, "lives": 2, "stories": 2}


class Adam:
    """Gradient descent on `weights`, in place, at a rate that falls to nothing."""

    def __init__(self, weights, steps):
        self._weights, self._steps, self._taken = weights, steps, 0
        self._momenta, self._squares = [0 * each for each in weights], [0 * each for each in weights]

    def step(self, slopes):
        step = self._taken = self._taken + 1
        rate = 0.03 * (1 - step / self._steps) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        for weight, slope, momentum, square in zip(self._weights, slopes, self._momenta, self._squares, strict=True):
            momentum += 0.1 * (slope - momentum)
            square += 0.01 * (slope**2 - square)
            weight -= rate * momentum / (np.sqrt(square) + 1e-8)


def fit_phrasing():
    """From a prompt's words alone, the log-odds that it needs a memory. It learns from the judge's labelled prompts."""
    prompts = [parse_prompt(line) for *_, line in lines("prompts")]
    prompts = [each for each in prompts if each.labels == ["none"] or "none" not in each.labels]
    queries = (read_query(both_ends(each.text), FakeClock(), {}, need_by_rule(each.text)) for each in prompts)
    phrasings, needs = list(map(phrasing, queries)), np.array([each.labels != ["none"] for each in prompts])
    uses = Counter(name for each in phrasings for name in each)
    places = {name: place for place, name in enumerate(sorted(name for name in uses if uses[name] >= FEWEST_USES))}
    rows, columns = np.array([(row, places[x]) for row, each in enumerate(phrasings) for x in each if x in places]).T
    weights, offset = np.zeros(len(places)), np.zeros(1)
    descent = Adam([weights, offset], STEPS // 2)
    for _ in range(STEPS // 2):
        error = (1 / (1 + np.exp(-np.bincount(rows, weights[columns]) - offset)) - needs) / len(needs)
        descent.step([np.bincount(columns, error[rows]) + PHRASING_DECAY * weights, error.sum()])
    telling = {name: round(float(weights[at]), 2) for name, at in places.items() if abs(weights[at]) >= 0.05}
    return Network(list(telling), list(telling.values()), offset=round(float(offset[0]), 4))


def fit_relevance(examples, scores, by_phrasing):
    """A network that leaves out each fold, and one that leaves out none. The scores must be of unseen queries."""
    scorer, parts = Scorer(by_phrasing), []
    for example, score in zip(examples, scores, strict=True):
        if example.features:
            found = relevance_features(example.of_query, scorer.of_present(example.phrasing), example.features, score)
            leading = np.argsort(-score)[:LEADING]
            about = (np.full(len(leading), value) for value in (COUNTS.get(example.name, 1), example.fold))
            parts.append((np.array([*found.values()]).T[leading], example.right[leading], *about))
    given, right, counts, folds = map(np.concatenate, zip(*parts, strict=True))
    return [_network(list(found), given, right, counts * (folds != fold)) for fold in range(FOLDS + 1)]


def _network(names, given, right, counts):
    """Is this candidate evidence? Several small networks, averaged into one."""
    mean, spread = given.mean(axis=0), np.maximum(given.std(axis=0), 0.15)
    given = (given - mean) / spread
    fits = [_descend(given, right, counts, np.random.default_rng(seed)) for seed in range(NETWORKS)]
    linear, hidden, biases, output, offset = zip(*fits, strict=True)
    linear, hidden = np.mean(linear, axis=0) / spread, np.concatenate(hidden, axis=1) / spread[:, None]
    layers = (linear, hidden, np.concatenate(biases) - mean @ hidden, np.concatenate(output) / NETWORKS)
    return Network(names, *map(rounded, layers), offset=round(float(np.mean(offset) - mean @ linear), 4))


def _descend(table, right, counts, chance):
    width = table.shape[1]
    linear, hidden, biases = np.zeros(width), chance.normal(0, 0.2, (width, HIDDEN)), np.zeros(HIDDEN)
    output, offset = chance.normal(0, 0.3, HIDDEN), np.zeros(1)
    descent = Adam([linear, hidden, biases, output, offset], STEPS)
    for batch in chance.choice(len(table), (STEPS, BATCH), p=counts / counts.sum()):
        given = table[batch]
        inner = np.tanh(given @ hidden + biases)
        error = (1 / (1 + np.exp(-(given @ linear + inner @ output + offset))) - right[batch]) / BATCH
        within = error[:, None] * output * (1 - inner**2)
        slopes = [error @ given + DECAY * linear, given.T @ within + DECAY * hidden, within.sum(axis=0)]
        descent.step([*slopes, error @ inner + DECAY * output, error.sum()])
    return linear, hidden, biases, output, offset


def rounded(values):
    return values.astype(float).round(4).tolist()
