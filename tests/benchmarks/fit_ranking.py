"""Fit the weights in assets/recall/ranking.json, and report recall@10 on questions that each fit had not seen.

python -m tests.benchmarks.fit_ranking WORK_FOLDER DATA_FOLDER [--write] [--without FEATURE...]

Each fold's weights are left in the work folder, for score_context.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import msgspec
import numpy as np

from core.recall.ranking import WEIGHTS, Network, Scorer
from tests.benchmarks.fit_examples import FOLDS, KINDS, examples
from tests.benchmarks.fit_gate import Adam, fit_phrasing, fit_relevance, rounded

HIDDEN, NETWORKS, STEPS, BATCH, RIVALS, OTHERS = 12, 4, 1200, 96, 36, 24
DECAY_LINEAR, DECAY_HIDDEN, DROPOUT = 0.0015, 0.002, 0.2
# How often a query of each set is drawn. The published sets must not drown among the invented ones, and a tiny store
# leaves nothing to order.
TURNS = {"tiny": 0, "unseen-lives": 0.4, "locomo": 5, "madial-en": 10, "madial-zh": 10}
TURNS |= {"beam": 14, "lives": 5, "stories": 4}


def fit(found, names):
    """Several small networks, each fitted to a softmax loss, and averaged into one."""
    found = [each for each in found if each.right.any() and TURNS.get(each.name, 1)]
    tables = [np.array([each.features[name] for name in names]).T for each in found]
    whole = np.concatenate(tables[::5])
    mean, spread = whole.mean(axis=0), np.maximum(whole.std(axis=0), 0.15)
    tables = [(each - mean) / spread for each in tables]
    # A quick linear fit picks the wrong candidates that are worth learning from. Some of the rest stay too.
    rough = _descend(tables, found, 0, STEPS // 20, np.random.default_rng(0))[0]
    orders = [np.argsort(-(x @ rough + 99 * each.right)) for x, each in zip(tables, found, strict=True)]
    kept = [np.concatenate([order[:RIVALS], order[RIVALS :: len(order) // OTHERS + 1]]) for order in orders]
    tables = [table[rows] for table, rows in zip(tables, kept, strict=True)]
    found = [each._replace(messages=each.messages[rows]) for each, rows in zip(found, kept, strict=True)]
    fits = [_descend(tables, found, HIDDEN, STEPS, np.random.default_rng(seed)) for seed in range(NETWORKS)]
    linear, hidden, biases, output = zip(*fits, strict=True)
    hidden = np.concatenate(hidden, axis=1) / spread[:, None]
    biases, output = np.concatenate(biases) - mean @ hidden, np.concatenate(output) / NETWORKS
    return Network(names, *map(rounded, (np.mean(linear, axis=0) / spread, hidden, biases, output)))


def _descend(tables, found, units, steps, chance):
    width, turns = tables[0].shape[1], np.array([TURNS.get(each.name, 1) for each in found])
    weights = [np.zeros(width), chance.normal(0, 0.1, (width, units)), np.zeros(units), chance.normal(0, 0.3, units)]
    weights = [each.astype(np.float32) for each in weights]
    descent, evidence = Adam(weights, steps), [np.where(each.right, each.messages, -1) for each in found]
    for batch in chance.choice(len(tables), (steps, BATCH), p=turns / turns.sum()):
        kept = ((chance.random((BATCH, width)) > DROPOUT) / (1 - DROPOUT)).astype(np.float32)
        given = [tables[at] * keep for at, keep in zip(batch, kept, strict=True)]
        descent.step(_slopes(weights, given, [evidence[at] for at in batch]))
    return weights


def _slopes(weights, tables, evidence):
    """The passages of each wanted message together compete with the wrong candidates, and not with other evidence."""
    linear, hidden, biases, output = weights
    given, message, sizes = np.concatenate(tables), np.concatenate(evidence), [len(each) for each in evidence]
    query, right = np.arange(len(sizes)).repeat(sizes), message >= 0

    def total(groups, values):
        return np.bincount(groups, values)[groups]

    inner = np.tanh(given @ hidden + biases)
    scores = given @ linear + inner @ output
    odds = np.exp(scores - np.maximum.reduceat(scores, np.cumsum([0, *sizes[:-1]]))[query]) + 1e-12
    rivals, together = total(query, odds * ~right), total(query * (message.max() + 2) + message + 1, odds)
    part = right * odds / together
    share = part / total(query, part) / (together + rivals)
    error = (np.where(right, -share * rivals, odds * total(query, share)) / len(tables)).astype(np.float32)
    within = error[:, None] * output * (1 - inner**2)
    return (
        error @ given + DECAY_LINEAR * linear,
        given.T @ within + DECAY_HIDDEN * hidden,
        within.sum(axis=0),
        error @ inner + DECAY_HIDDEN * output,
    )


def unseen_scores(found, networks):
    scorers = [Scorer(network) for network in networks]
    return [scorers[each.fold](each.features) if each.features else np.zeros(0) for each in found]


def report(found, scores):
    """For each set: recall at 1, 4 and 10 messages, and among all candidates."""
    figures = defaultdict(list)
    for example, score in zip(found, scores, strict=True):
        if example.evidence:
            right = np.array([*dict.fromkeys(example.messages[np.argsort(-score)])]) < example.evidence
            figures[example.name].append([right[:depth].sum() / example.evidence for depth in (1, 4, 10, None)])
    print(f"{'':12}    @1    @4   @10   all")
    for name, each in figures.items():
        print(f"  {name:10}", *(f"{figure:.3f}" for figure in np.mean(each, axis=0)), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--without", nargs="*", default=[], help="leave these features out, to see what they are worth")
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    arguments = parser.parse_args()
    by_phrasing = fit_phrasing()
    # The last is fitted to every fold.
    weights = [{"phrasing": by_phrasing} for _ in range(FOLDS + 1)]
    for kind in KINDS:
        print(kind)
        found = examples(arguments.folder, arguments.data, kind)
        names = [name for name in found[0].features if name not in arguments.without]
        networks = [fit([each for each in found if each.fold != fold], names) for fold in range(FOLDS + 1)]
        report(found, scores := unseen_scores(found, networks))
        for each, network, gate in zip(weights, networks, fit_relevance(found, scores, by_phrasing), strict=True):
            each |= {kind: network, f"{kind}_relevance": gate}
    for fold, each in enumerate(weights[:FOLDS]):
        (arguments.folder / f"fold{fold}.json").write_bytes(msgspec.json.encode(each))
    if arguments.write:
        WEIGHTS.write_bytes(msgspec.json.encode(weights[-1]) + b"\n")


if __name__ == "__main__":
    main()
