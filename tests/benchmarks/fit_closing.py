"""Fit the weights in core/person/closing.py. Run it again when the judge changes.

Usage: python -m tests.benchmarks.fit_closing. Each person's news is scored by weights fitted on the others'.
"""

import re
from datetime import date

import numpy as np

from core.models.model import Model
from core.person.closing import WEIGHTS, signs_of
from core.text.dates.pinning import planned_days
from tests.benchmarks.measuring import scratch_memory
from tests.support import DATA

NEWS = re.compile(r"(\d) (done|cancelled): (.*)")


def cases(model):
    for person, text in enumerate((DATA / "plans/endings.txt").read_text(encoding="utf-8").split("\n\n")[1:]):
        plans = [line for line in text.splitlines() if not NEWS.match(line)]
        for number, state, news in NEWS.findall(text):
            dated = [bool(planned_days(plan, date(2026, 3, 10))) for plan in plans]
            signs = [
                signs_of(model.judge, model.encoder, plan, news, each) for plan, each in zip(plans, dated, strict=True)
            ]
            named_rightly = number != "0" and (signs[int(number) - 1].truth == "done") == (state == "done")
            yield person, [[each.values[name] for name in WEIGHTS] for each in signs], int(number), named_rightly


def chances(values, weights):
    """The first column is for no plan."""
    odds = np.exp(np.pad(values @ weights, ((0, 0), (1, 0))))
    return odds / odds.sum(axis=1, keepdims=True)


def fit(values, answers):
    weights = np.zeros(len(WEIGHTS))
    for _ in range(1500):
        errors = (chances(values, weights) - np.eye(values.shape[1] + 1)[answers])[:, 1:]
        weights -= 0.15 * (np.einsum("nk,nkf->f", errors, values) / len(answers) + 0.003 * weights)
    return weights


def main():
    with scratch_memory(semantic=True) as call:
        people, values, answers, named_rightly = map(np.array, zip(*cases(call.library.part(Model)), strict=True))
    found = np.zeros((len(answers), values.shape[1] + 1))
    for own in (people == person for person in set(people)):
        found[own] = chances(values[own], fit(values[~own], answers[~own]))
    picked = np.where(found[:, 1:].max(axis=1) >= 0.5, found[:, 1:].argmax(axis=1) + 1, 0)
    print(f"closed rightly: {((picked == answers) & (answers > 0)).sum()} of {(answers > 0).sum()}")
    print(f"closed wrongly: {((picked != answers) & (picked > 0)).sum()} in {len(answers)} pieces of news")
    print(f"done told from cancelled: {named_rightly.sum()} of {(answers > 0).sum()}")
    print("WEIGHTS =", dict(zip(WEIGHTS, fit(values, answers).round(2).tolist(), strict=True)))


if __name__ == "__main__":
    main()
