"""Score the judge by itself, with no store, on text that it was not trained on.

    python -m tests.benchmarks.score_judge [messages] [pairs] [needs] [prompts] [coding] [stories] [speed]
        [--public FOLDER] [--weights FILE] [--show]

The first three are tests/data/unseen. The next three need the public sets that docs/judge.md names.
`--show` prints what was kept or got wrong, but never from the sealed half of tests/data/unseen.
"""

import argparse
import csv
import tempfile
import time
from collections import defaultdict
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import mean
from typing import get_args

from core.facts.neighbours import Neighbours
from core.facts.records import Fact, fact_id, insert_fact
from core.jobs.compare import Ending, pairs_for
from core.library import Library
from core.models.encoder import Encoder
from core.models.judge import Judge
from core.models.model_files import JUDGE_GRAPH
from core.models.preparing import run as prepare
from core.models.statements import read_message
from core.models.verdicts import Turn
from tests.benchmarks.judging import examples
from tests.support import DATA, cache_folder, scratch_environ

HIDING = get_args(Ending)


def unseen(name):
    """Each row, and whether it is in the open half."""
    with (DATA / "unseen" / f"{name}.tsv").open(encoding="utf-8", newline="") as lines:
        rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [(row, number % 2 == 0) for number, row in enumerate(rows)]


@contextmanager
def scratch_library():
    with tempfile.TemporaryDirectory() as folder, closing(Library(scratch_environ(Path(folder)))) as library:
        yield library


def said(text, time, scope="owner"):
    times = dict.fromkeys(("time", "asserted", "created"), 1.7e9 + time)
    return Fact(id=fact_id(), scope=scope, content=text, origin="talk", compared=True, **times)


class Scorer:
    """Each measure yields its name, whether the thing happened, and what `--show` prints, if anything."""

    def __init__(self, encoder, judge, public=None):
        self.encoder, self.judge, self.public = encoder, judge, public

    def kept(self, name, turn, earlier=(), *, wanted, shown=True, in_project=False):
        statements = read_message(self.judge, turn, earlier, in_project=in_project).statements
        sure = any(each.sure for each in statements)
        found = [f"{each.confidence:.2f} {each.text}" for each in statements]
        yield name, sure, shown and sure != wanted and f"{turn.text[:200]!r} {found}"
        yield f"{name}, or to check", bool(statements), None

    def messages(self):
        for row, is_open in unseen("messages"):
            wanted, turn = row["label"] == "keep", Turn(row["role"], row["text"].replace("\\n", "\n"))
            yield from self.kept("facts kept" if wanted else "junk kept", turn, wanted=wanted, shown=is_open)

    def pairs(self):
        """Every older statement is in one store, and each newer one is held against that store as a save would."""
        rows = [(name, *row) for name in ("changed", "compatible") for row in unseen(name)]
        sealed = {row["older"] for _, row, is_open in rows if not is_open}
        with scratch_library() as library:
            neighbours = library.part(Neighbours)
            with library.db.write():
                older = [insert_fact(library, said(row["older"], 1)) for _, row, _ in rows]
            neighbours.encode_waiting(self.encoder)
            for own, (name, row, is_open) in zip(older, rows, strict=True):
                pairs = pairs_for(self.judge, self.encoder, neighbours, said(row["newer"], 2))
                effects = {pair.earlier.content: pair.effect for pair in pairs if pair.effect != "none"}
                found = effects.pop(own.content, "none")
                hidden, shown = found in HIDING, is_open and f"{row['older']} | {row['newer']}"
                if name == "changed":
                    yield "changes linked or hidden", hidden or found == "amends", found == "none" and shown
                    yield "changes hidden", hidden, None
                else:
                    yield "true facts linked", found == "amends", None
                    yield "true facts hidden", hidden, hidden and shown
                # The pairs are different people's, and so some of these are right.
                others = [text for text, each in effects.items() if each in HIDING]
                shown = is_open and [text for text in others if text not in sealed]
                yield "other pairs' facts hidden", len(others), shown and f"{row['newer']} {shown}"
                yield "facts compared with each", len(pairs), None

    def needs(self):
        for name, wanted in (("memories", True), ("needless", False)):
            for row, is_open in unseen(name):
                if row["prompt"] != "-":
                    needs = self.judge.need(row["prompt"])["none"] < 0.5
                    yield f"{name}: needs a memory", needs, is_open and needs != wanted and row["prompt"]

    def prompts(self):
        held_out = {
            "en": examples.public_prompts(self.public, "en")[1::2],
            "zh": examples.public_prompts(self.public, "zh"),
        }
        for language, texts in held_out.items():
            for text in texts:
                yield from self.kept(f"{language} kept", Turn("user", text), wanted=False)
                yield f"{language} needs a memory", self.judge.need(text)["none"] < 0.5, None

    def coding(self):
        for case in examples.read_cases(self.public, "coding"):
            if case["id"] != examples.TRAINING_REPOSITORY:
                for message, turn, earlier in examples.with_earlier(case["messages"]):
                    name = {True: "lasting kept", False: "others kept", None: "replies kept"}[message.get("lasting")]
                    yield from self.kept(name, turn, earlier, wanted=bool(message.get("lasting")), in_project=True)

    def stories(self):
        for life in examples.read_cases(self.public, "stories"):
            if life["id"] in examples.HELD_OUT_LIVES:
                believed = []
                for _, turn, earlier in examples.with_earlier(life["talk"]):
                    reading = read_message(self.judge, turn, earlier)
                    if reading.off_record == "previous":
                        believed.pop()
                    if turn.role == "user" or reading.statements:
                        believed.append(" ".join(each.text for each in reading.statements if each.sure))
                yield from self.checked(life["checks"], " ".join(believed).casefold())

    def checked(self, checks, believed):
        for check in checks:
            if "not_believed" in check:
                wrong = [text for text in check["not_believed"] if text.casefold() in believed]
                yield "not believed", not wrong, wrong
            for text in [*check.get("holds", ()), *check.get("order", ())]:
                yield "needed words believed", text.casefold() in believed, text.casefold() not in believed and text

    def speed(self):
        short = "my lad has an epipen for sesame, so what can go in his lunchbox that is not ham again?"
        earlier = [Turn("user", short), Turn("assistant", short * 9)]
        jobs = {
            "a short message": lambda salt: read_message(self.judge, Turn("user", salt + short), []),
            "with turns before": lambda salt: read_message(self.judge, Turn("user", salt + short), earlier),
            "a 1 MB message": lambda salt: read_message(self.judge, Turn("user", (salt + short) * 11_500), []),
            "a long reply": lambda salt: read_message(self.judge, Turn("assistant", (salt + short) * 40), []),
            "a pair": lambda salt: self.judge.relate(salt + "I live in Boston.", "We moved to Denver last month."),
            "a prompt": lambda salt: self.judge.need(salt + short),
        }
        for name, job in jobs.items():
            for number in range(10):
                started = time.process_time()
                job(f"{number} ")
                yield f"ms for {name}", (time.process_time() - started) * 1000, None


def figures(outcomes, show=lambda name, text: None):
    found = defaultdict(list)
    for name, value, shown in outcomes:
        found[name].append(value)
        if shown:
            show(name, shown)
    return {name: (mean(map(float, values)), len(values)) for name, values in sorted(found.items())}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="*")
    parser.add_argument("--public", type=Path)
    parser.add_argument("--weights", type=Path, default=JUDGE_GRAPH)
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    prepare(str(cache_folder() / "model"))
    encoder = Encoder(cache_folder() / "model")
    scorer = Scorer(encoder, Judge(encoder, options.weights), options.public)
    public = ["prompts", "coding", "stories"] if options.public else []
    for name in options.sets or ["messages", "pairs", "needs", *public, "speed"]:
        found = figures(getattr(scorer, name)(), lambda name, text: options.show and print(f"    {name}: {text}"))
        print(name, *(f"\n  {what:48}{share:.3f} of {count}" for what, (share, count) in found.items()), flush=True)


if __name__ == "__main__":
    main()
