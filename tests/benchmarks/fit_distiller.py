"""Fit assets/distil/weights.json: `python -m tests.benchmarks.fit_distiller`. The held-back third is not read."""

import json
import random
from collections import Counter

import numpy as np

from core.distil.changes import change_by_rule
from core.distil.claims import claim_of
from core.distil.classifier import BIAS, CATEGORIES, DOUBT, WEIGHTS
from core.distil.features import CUE, features
from core.distil.likeness import likeness
from core.distil.moods import statements
from core.distil.sentences import own_sentences
from core.models.model import Model
from tests.benchmarks.measuring import scratch_memory
from tests.core.distil import labelled

FOLDS = 6
# Single words and pairs of groups are trusted less than groups of words, which carry over to other people's wording.
DETAIL_SCALE = 0.5
PENALTY, MEANING_PENALTY, CHANGE_PENALTY = 0.5, 0.12, 2
# Taken off the log-odds: junk and a wrongly outdated fact cost more than a miss, which search still finds.
CAUTION, MEANING_CAUTION, CHANGE_CAUTION = 0.45, 0.3, 0.8
UNRELATED_PAIRS = 500
SMALLEST_WEIGHT = 0.02


def examples():
    """Each statement that the rules leave to the classifier, with its label."""
    found = {}
    for message in labelled.messages(held_back=False):
        parts = [text for sentence in own_sentences(message.text) for text in statements(sentence)]
        if message.role == "user" and (message.label == "junk" or message.marked or len(parts) == 1):
            found |= {text: message.label if text in (message.marked or text) else "junk" for text in parts}
    updates = [text for pair in labelled.pairs("changed", held_back=False) for text in pair]
    updates += [older for older, _ in labelled.pairs("compatible", held_back=False)]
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
    with scratch_memory(semantic=True) as call:
        return call.library.part(Model).encoder.encode(texts)


def report(name, odds, keep):
    right, wrong = np.mean(odds[keep] > 0), np.mean(odds[~keep] > 0)
    print(f"{name}, cross-validated: says yes to {right:.1%} of those it should, and {wrong:.1%} of the rest")


class Table:
    """Rows of named features as a matrix. A feature seen only once is left out."""

    def __init__(self, rows, scale=lambda name: 1):
        counts = Counter(name for row in rows for name in row)
        self.names = [BIAS, *sorted(name for name, count in counts.items() if count > 1)]
        self.scale = np.array([scale(name) for name in self.names])
        self.inputs = np.array([[name in row or name == BIAS for name in self.names] for row in rows]) * self.scale

    def named(self, weights, caution=0):
        bias, *others = (weights * self.scale).round(3).tolist()
        named = zip(self.names[1:], others, strict=True)
        return {BIAS: round(bias - caution, 3)} | {name: each for name, each in named if abs(each) >= SMALLEST_WEIGHT}


def fit_keeping():
    texts, labels = map(np.array, zip(*examples(), strict=True))
    table = Table(
        [features(text) for text in texts.tolist()],
        scale=lambda name: 1 if name.startswith(CUE) and "+" not in name else DETAIL_SCALE,
    )
    keep, sorted_out = (labels != "junk")[:, None], np.isin(labels, CATEGORIES)
    by_wording = out_of_fold(table.inputs, keep, PENALTY) - CAUTION
    stacked = np.column_stack([encode(texts.tolist()), by_wording, np.ones(len(texts))])
    by_meaning, doubtful = out_of_fold(stacked, keep, MEANING_PENALTY) - MEANING_CAUTION, np.abs(by_wording) < DOUBT
    report("wording", by_wording, keep[:, 0])
    report("with meaning", np.where(doubtful, by_meaning, by_wording), keep[:, 0])
    print(f"{len(texts)} statements, {doubtful.mean():.0%} in doubt")

    meaning = fit(stacked, keep, MEANING_PENALTY)[:, 0]
    meaning[-1] -= MEANING_CAUTION
    categories = fit(table.inputs[sorted_out], labels[sorted_out, None] == np.array(CATEGORIES), PENALTY)
    return {
        "worth": table.named(fit(table.inputs, keep, PENALTY)[:, 0], CAUTION),
        "categories": dict(zip(CATEGORIES, map(table.named, categories.T), strict=True)),
        "meaning": meaning.round(3).tolist(),
    }


def fit_change():
    changed, compatible = (
        [tuple(map(claim_of, pair)) for pair in labelled.pairs(label, held_back=False)]
        for label in ("changed", "compatible")
    )
    # In a real store, most statements that share a word have nothing to do with each other.
    facts = [claim_of(each.marked or each.text) for each in labelled.messages(held_back=False) if each.label != "junk"]
    crossed = [(old, new) for old in facts for _, new in changed + compatible if likeness(old, new)]
    unrelated = random.Random(0).sample([pair for pair in crossed if change_by_rule(*pair) is None], UNRELATED_PAIRS)
    rows = [
        (alike, number < len(changed))
        for number, pair in enumerate(changed + compatible + unrelated)
        if (alike := likeness(*pair))
    ]
    table = Table([alike for alike, _ in rows], scale=lambda name: DETAIL_SCALE if "+" in name else 1)
    labels = np.array([[label] for _, label in rows])
    report("changes", out_of_fold(table.inputs, labels, CHANGE_PENALTY) - CHANGE_CAUTION, labels[:, 0])
    return table.named(fit(table.inputs, labels, CHANGE_PENALTY)[:, 0], CHANGE_CAUTION)


if __name__ == "__main__":
    fitted = fit_keeping() | {"change": fit_change()}
    WEIGHTS.write_text(json.dumps(fitted, ensure_ascii=False, separators=(",", ":")) + "\n", encoding="utf-8")
