"""What `context` hands over: how much of the evidence, in how many tokens, and how often nothing where none is needed.

python -m tests.benchmarks.score_context WORK_FOLDER DATA_FOLDER [--show]

Run fit_ranking on the same folders first. Each prompt is ranked with the weights of the fit that left it out.
"""

import json
import sys
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from tests.benchmarks import recall_cases as cases
from tests.benchmarks.fit_examples import FOLDS, fold_of
from tests.benchmarks.score_stories import passes
from tests.support import Calls


def context(library, folder, fold, prompt):
    with patch("core.recall.ranking.WEIGHTS", folder / f"fold{fold % FOLDS}.json"):
        return Calls(library)("context", prompt=prompt)


def evidence(folder, data, name):
    for number, case in enumerate(cases.published(data / f"{name}.jsonl")):
        with closing(cases.library_of(case, folder)) as library:
            for prompt, ids in case.questions.items():
                given = context(library, folder, number, prompt)
                yield f"{name}: evidence", len(ids & {item["message_id"] for item in given["items"]}) / len(ids)
                yield f"{name}: tokens", given["tokens"]


def silence(folder, data):
    for language, name in (("en", "lives"), ("zh", "madial-zh")):
        with closing(cases.library_of(next(cases.published(data / f"{name}.jsonl")), folder)) as library:
            for prompt in cases.one_off_prompts(data)[language]:
                yield (
                    f"one-off prompts, {language}: empty",
                    not context(library, folder, fold_of(prompt), prompt)["text"],
                )


def stories(folder, data):
    lives = map(json.loads, (data / "stories.jsonl").read_text(encoding="utf-8").splitlines())
    for number, (life, case) in enumerate(zip(lives, cases.published(data / "stories.jsonl"), strict=True)):
        with closing(cases.library_of(case, folder)) as library:
            for check in (check for check in life["checks"] if "prompt" in check):
                given = context(library, folder, number, check["prompt"])
                if not (passed := passes(check, given["text"])) and "--show" in sys.argv:
                    print(check, *given["text"].splitlines()[2:-1], sep="\n  ")
                yield f"stories: {check['kind']}", passed


def main():
    folder, data = map(Path, sys.argv[1:3])
    figures = defaultdict(list)
    for measured in (evidence(folder, data, "beam"), evidence(folder, data, "lives"), silence(folder, data)):
        for name, value in measured:
            figures[name].append(value)
    for name, value in stories(folder, data):
        figures[name].append(value)
    for name, values in figures.items():
        print(f"{name:30}{mean(values):8.3f} of {len(values)}")


if __name__ == "__main__":
    main()
