"""Fit the weights in core/models/changes.py to lives that did not train the judge. Run it when the judge changes.

Usage: python -m tests.benchmarks.fit_changes. Each life is scored by weights fitted on other lives.
"""

from collections import Counter
from unittest.mock import patch

import numpy as np

from core.facts.neighbours import Neighbours
from core.facts.records import insert_fact, update_fact
from core.jobs.compare import in_same_frame, pairs_for
from core.models import changes
from core.models.model import Model
from tests.benchmarks.fit_gate import Adam
from tests.benchmarks.judging.examples import NEWS_OF
from tests.benchmarks.judging.lives import lives
from tests.benchmarks.measuring import scratch_memory
from tests.benchmarks.score_judge import said

FOLDS, STEPS = 4, 3000


def compared(library, life, number):
    """Each statement against those that held when it was said, with what it really does to each."""
    model, neighbours, facts, subjects = library.part(Model), library.part(Neighbours), [], {}
    for time, statement in enumerate(life.statements):
        with library.db.write():
            facts.append(fact := insert_fact(library, said(statement.text, time, f"whatsapp:group:{number}@g.us")))
        subjects[fact.id] = statement.span.subject
        previous = None if statement.previous is None else facts[statement.previous]
        neighbours.encode_waiting(model.encoder)
        for pair in pairs_for(model.judge, model.encoder, neighbours, fact):
            if previous and pair.earlier.id == previous.id:
                yield pair, statement.span.relation
            elif subjects[pair.earlier.id] != statement.span.subject:
                yield pair, "none"
        if previous and statement.span.relation in NEWS_OF.keys() - {"amends"}:
            with library.db.write():
                update_fact(library, previous, None, truth="earlier")


def fit(values, changed):
    spread = np.where(values.std(axis=0) > 0, values.std(axis=0), 1)
    values, weights = values / spread, np.zeros(values.shape[1])
    descent = Adam([weights], STEPS)
    for _ in range(STEPS):
        descent.step([values.T @ (1 / (1 + np.exp(-values @ weights)) - changed) / len(changed)])
    return dict(zip(changes.WEIGHTS, (weights / spread).round(2).tolist(), strict=True))


def main():
    held_out = lives(held_out=True)
    with scratch_memory(semantic=True) as call:
        found = [(n % FOLDS, *each) for n, life in enumerate(held_out) for each in compared(call.library, life, n)]
    values = np.array([[pair.signs[name] for name in changes.WEIGHTS] for _, pair, _ in found])
    folds, changed = np.array([[fold, truth in NEWS_OF] for fold, _, truth in found]).T
    fits, effects = [fit(values[folds != fold], changed[folds != fold]) for fold in range(FOLDS)], Counter()
    for fold, pair, truth in found:
        with patch.dict(changes.WEIGHTS, fits[fold]):
            effects[truth, changes.effect(pair.relation, pair.signs, same_frame=in_same_frame(*pair[:2]))] += 1
    statements = [each for life in held_out for each in life.statements]
    written = Counter(each.span.relation for each in statements if each.previous is not None)
    print(f"{len(held_out)} lives, {len(statements)} statements, {len(found)} pairs compared")
    for truth in (*NEWS_OF, "adds", "repeat", "none"):
        counts = (f"{effect} {effects[truth, effect]:4}" for effect in ("hides", "links", "repeats"))
        print(f"{truth:9}", *counts, f"of {written[truth] or len(statements)}")
    print("WEIGHTS =", fit(values, changed))


if __name__ == "__main__":
    main()
