"""Fit the models behind `relevance`, from which `context` decides whether to speak. Run by fit_ranking."""

from collections import Counter, defaultdict

import numpy as np

from core.recall.ranking import Network, Scorer, needs_of
from core.recall.relevance import phrasing, standing
from tests.benchmarks import recall_cases as cases

FOLDS, LEADING = 5, 6
OWN = (*cases.INVENTED, "mixed", "crowded", "tiny", "prompts", "none")
HIDDEN, NETWORKS, STEPS, BATCH, DECAY = 6, 4, 1200, 1024, 0.0003
FEWEST_USES = 3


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


def fit_gate(kind, examples):
    """Follows `cross_validate`, so that every score and judgement that it learns from is of an unseen query."""
    names, tables, rights, counts = [], [], [], []
    for _, found, right, count in standings(examples):
        names = list(found)
        tables.append(np.array([*found.values()]).T)
        rights.append(right)
        counts.append(np.full(len(right), count))
    relevance = fit_relevance(names, *map(np.concatenate, (tables, rights, counts)))
    return fit_judges(examples) | {f"{kind}_relevance": relevance}


def standings(examples):
    for fold in range(FOLDS):
        judges = fit_judges([each for each in examples if each.fold != fold])
        scorers = {name: Scorer(network) for name, network in judges.items()}
        for example in (each for each in examples if each.fold == fold and each.features and each.name != "prompts"):
            scores = example.features["unseen_score"]
            found = standing(example.field, example.features, scores, needs_of(example.field.query, scorers))
            leading = np.argsort(-scores)[:LEADING]
            yield (
                example,
                {name: each[leading] for name, each in found.items()},
                example.right[leading],
                _count(example),
            )


def fit_judges(examples):
    """From a prompt alone, the log-odds that it needs a memory: by its phrasing, and by its meaning."""
    impersonal = set(cases.needing_no_memory())
    asked = {each.field.query.text: each for each in reversed(examples) if each.name != "keywords"}
    own = [each for each in asked.values() if each.name in OWN]
    needs = np.array([each.field.query.text not in impersonal for each in own])
    phrasings = [phrasing(each.field.query) for each in own]
    names = _widespread(own, phrasings)
    given = np.array([[name in each for name in names] for each in phrasings])
    judges = {"phrasing": _logistic(names, given, needs, np.ones(len(own)), penalty=1.0)}
    if own[0].field.meaning:
        vectors = np.array([each.field.meaning.vector for each in asked.values()])
        counts = np.array([_count(each) ** 2 for each in asked.values()])
        judges["prompt"] = _logistic([], vectors, np.array([text not in impersonal for text in asked]), counts, 0.5)
    return judges


def _widespread(examples, phrasings):
    """What only one invented person says, such as a name, teaches nothing about anyone else."""
    sets, uses = defaultdict(set), Counter()
    for example, found in zip(examples, phrasings, strict=True):
        uses.update(found if example.name == "none" else ())
        for name in found:
            sets[name].add(example.name)
    return sorted(name for name in sets if max(len(sets[name]), uses[name]) >= FEWEST_USES)


def fit_relevance(names, given, right, counts):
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


def _count(example):
    """The benchmarks' questions are many, and unlike what people type to an agent."""
    return 1 if example.name in OWN else 0.3


def _logistic(names, given, right, counts, penalty):
    given = np.column_stack([given, np.ones(len(given))])
    weights, ridge = np.zeros(given.shape[1]), np.diag([penalty] * (given.shape[1] - 1) + [0])
    for _ in range(8):
        chance = 1 / (1 + np.exp(-given @ weights))
        curvature = (given.T * counts * chance * (1 - chance)) @ given + ridge
        weights -= np.linalg.solve(curvature, given.T @ (counts * (chance - right)) + ridge @ weights)
    return Network(names, rounded(weights[:-1]), offset=round(float(weights[-1]), 4))


def rounded(values):
    return values.astype(float).round(4).tolist()
