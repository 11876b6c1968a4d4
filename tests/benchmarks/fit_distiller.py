"""Fit assets/distil/weights.json: `python -m tests.benchmarks.fit_distiller`. The held-back third is not read."""

import json
import os
import tempfile
from collections import Counter
from contextlib import closing

import numpy as np

from core.distil.classifier import BIAS, CATEGORIES, DOUBT, WEIGHTS
from core.distil.features import CUE, features
from core.distil.moods import statements
from core.distil.sentences import own_sentences
from core.library import Library
from core.recall.model import Model
from tests.core.distil import labelled

FOLDS = 6
# Single words are trusted less than groups of words, which carry over to other people's wording.
WORD_SCALE = 0.8
PENALTY, MEANING_PENALTY = 0.5, 0.12
SMALLEST_WEIGHT = 0.03


def examples():
    """Each statement that the rules leave to the classifier, with its label."""
    found = {}
    for message in labelled.messages(held_back=False):
        parts = [text for sentence in own_sentences(message.text) for text in statements(sentence)]
        if message.role == "user" and (message.label == "junk" or message.marked or len(parts) == 1):
            found |= {text: message.label if text in (message.marked or text) else "junk" for text in parts}
    updates = (newer for _, newer in labelled.pairs("changed", held_back=False))
    return list((dict.fromkeys(updates, "kept") | found).items())


def fit(inputs, targets, penalty):
    """Logistic regression for each column of `targets`, by Newton's method in the space of the examples."""
    kernel = inputs @ inputs.T / penalty
    columns = []
    for target in targets.T:
        dual = np.zeros(len(inputs))
        for _ in range(12):
            odds = kernel @ dual
            chance = 1 / (1 + np.exp(-odds))
            slope = chance * (1 - chance)
            dual = np.linalg.solve(slope[:, None] * kernel + np.eye(len(dual)), slope * odds + target - chance)
        columns.append(inputs.T @ dual / penalty)
    return np.stack(columns, axis=1)


def out_of_fold(inputs, targets, penalty):
    odds, fold = np.zeros(len(inputs)), np.arange(len(inputs)) % FOLDS
    for number in range(FOLDS):
        rest = fold != number
        odds[~rest] = (inputs[~rest] @ fit(inputs[rest], targets[rest], penalty))[:, 0]
    return odds


def encode(texts):
    with tempfile.TemporaryDirectory() as home, closing(Library({**os.environ, "MEMTRAY_HOME": home})) as library:
        library.part(Model).prepare()
        return library.part(Model).encoder.encode(texts)


def report(name, odds, keep):
    print(
        f"{name}, cross-validated: keeps {np.mean(odds[keep] > 0):.1%} of facts, {np.mean(odds[~keep] > 0):.1%} of junk"
    )


def main():
    texts, labels = map(np.array, zip(*examples(), strict=True))
    rows = [features(text) | {BIAS} for text in texts.tolist()]
    names = sorted(name for name, count in Counter(name for row in rows for name in row).items() if count > 1)
    scale = np.array([1 if name.startswith(CUE) else WORD_SCALE for name in names])
    inputs = np.array([[name in row for name in names] for row in rows]) * scale
    keep, sorted_out = labels != "junk", np.isin(labels, CATEGORIES)

    def named(weights):
        pairs = zip(names, (weights * scale).round(3).tolist(), strict=True)
        return {name: weight for name, weight in pairs if abs(weight) >= SMALLEST_WEIGHT or name == BIAS}

    by_wording = out_of_fold(inputs, keep[:, None], PENALTY)
    stacked = np.column_stack([encode(texts.tolist()), by_wording, np.ones(len(texts))])
    doubtful = np.abs(by_wording) < DOUBT
    report("wording", by_wording, keep)
    report("with meaning", np.where(doubtful, out_of_fold(stacked, keep[:, None], MEANING_PENALTY), by_wording), keep)
    print(f"{len(texts)} statements, {doubtful.mean():.0%} in doubt")

    categories = fit(inputs[sorted_out], labels[sorted_out, None] == np.array(CATEGORIES), PENALTY)
    weights = {
        "worth": named(fit(inputs, keep[:, None], PENALTY)[:, 0]),
        "categories": {category: named(column) for category, column in zip(CATEGORIES, categories.T, strict=True)},
        "meaning": fit(stacked, keep[:, None], MEANING_PENALTY)[:, 0].round(3).tolist(),
    }
    WEIGHTS.write_text(json.dumps(weights, ensure_ascii=False, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
