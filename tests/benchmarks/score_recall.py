"""The share of each question's evidence among the first five and ten results of `search`, after a save.

python -m tests.benchmarks.score_recall BENCHMARK.jsonl...
"""

import os
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from statistics import mean

from core.library import Library
from core.models.model import Model
from core.recall.engine import Recall
from tests.benchmarks import recall_cases as cases
from tests.support import Calls


def score(case, home):
    with closing(Library(os.environ | {"MEMTRAY_HOME": home, "MEMTRAY_WORKSPACE": home + "/workspace"})) as library:
        if library.part(Model).wanted:
            library.part(Model).prepare()
        call = Calls(library)
        cases.load(library, case)
        call("save")
        library.part(Recall).settle()
        for query, evidence in case.questions.items():
            found = [result["message_id"] for result in call("search", query=query)["results"]]
            yield [len(evidence.intersection(found[:depth])) / len(evidence) for depth in (5, 10)]


def main():
    for path in map(Path, sys.argv[1:]):
        shares = []
        for case in cases.published(path):
            with tempfile.TemporaryDirectory() as home:
                shares += score(case, home)
        print(path.stem, "recall@5 {:.3f}  recall@10 {:.3f}".format(*map(mean, zip(*shares, strict=True))))


if __name__ == "__main__":
    main()
