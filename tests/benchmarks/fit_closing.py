"""Fit the weights in core/person/closing.py. Run it again when the judge changes.

Usage: python -m tests.benchmarks.fit_closing. Each person's news is scored by weights fitted on the others'.
"""

import re
from datetime import date

import numpy as np

from core.models.model import Model
from core.person.closing import WEIGHTS, signs_of
from core.text.dates.pinning import planned_days
from tests.benchmarks.judging.lives import lives
from tests.benchmarks.measuring import scratch_memory
from tests.support import DATA

NEWS = re.compile(r"(\d) (done|cancelled): (.*)")
FOLDS, MOST_PLANS = 5, 8
# The written endings count for more: their plans have days, as real ones do, and their news is vaguer.
WRITTEN_WEIGHT = 4


def written_endings():
    """Each person's number, open plans and news, and the number of the plan that it ends, from 1, or else 0."""
    for person, text in enumerate((DATA / "plans/endings.txt").read_text(encoding="utf-8").split("\n\n")[1:]):
        plans = [line for line in text.splitlines() if not NEWS.match(line)]
        yield from ((person, plans, news, int(number)) for number, _, news in NEWS.findall(text))


def endings_in_lives(judge):
    """Whatever the judge takes for an ending counts, as in a save."""
    for person, life in enumerate(lives(held_out=True)):
        plans = {}
        for each in life.statements:
            subjects, ends = list(plans)[-MOST_PLANS:], each.span.relation in ("done", "cancels")
            if plans and (ends or (not each.span.relation and judge.news(each.text)["ending"] >= 0.5)):
                number = subjects.index(each.span.subject) + 1 if each.span.subject in subjects else 0
                yield person, [plans[subject] for subject in subjects], each.text, number
            if ends:
                plans.pop(each.span.subject, None)
            elif each.span.letters in ("p", "t"):
                plans[each.span.subject] = each.text


def signs(model, plans, news):
    """A row for each plan, and rows of zeros up to the most."""
    values = np.zeros((MOST_PLANS, len(WEIGHTS)))
    for row, plan in zip(values, plans, strict=False):
        found = signs_of(model.judge, model.encoder, plan, news, bool(planned_days(plan, date(2026, 3, 10))))
        row[:] = [found.values[name] for name in WEIGHTS]
    return values


def chances(values, weights):
    """The first column is for no plan."""
    odds = np.pad(np.exp(values @ weights) * values.any(axis=2), ((0, 0), (1, 0)), constant_values=1)
    return odds / odds.sum(axis=1, keepdims=True)


def fit(values, answers, counts):
    weights = np.zeros(len(WEIGHTS))
    for _ in range(1500):
        errors = (chances(values, weights) - np.eye(MOST_PLANS + 1)[answers])[:, 1:]
        weights -= 0.15 * (np.einsum("nk,nkf->f", errors * counts[:, None], values) / counts.sum() + 0.003 * weights)
    return weights


def main():
    with scratch_memory(semantic=True) as call:
        model = call.library.part(Model)
        # A save weighs only what the judge takes for an ending.
        written = [each for each in written_endings() if each[3] or model.judge.news(each[2])["ending"] >= 0.5]
        cases = [*written, *endings_in_lives(model.judge)]
        rows = [(person % FOLDS, signs(model, plans, news), number) for person, plans, news, number in cases]
    folds, values, answers = map(np.array, zip(*rows, strict=True))
    counts = np.where(np.arange(len(cases)) < len(written), WRITTEN_WEIGHT, 1)
    found = np.zeros((len(answers), MOST_PLANS + 1))
    for own in (folds == fold for fold in range(FOLDS)):
        found[own] = chances(values[own], fit(values[~own], answers[~own], counts[~own]))
    picked = np.where(found[:, 1:].max(axis=1) >= 0.6, found[:, 1:].argmax(axis=1) + 1, 0)
    print(f"closed rightly: {((picked == answers) & (answers > 0)).sum()} of {(answers > 0).sum()}")
    print(f"closed wrongly: {((picked != answers) & (picked > 0)).sum()} in {len(answers)} pieces of news")
    print("WEIGHTS =", dict(zip(WEIGHTS, fit(values, answers, counts).round(2).tolist(), strict=True)))


if __name__ == "__main__":
    main()
