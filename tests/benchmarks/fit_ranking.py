"""Fit the weights in assets/recall/ranking.json, and report recall@10 on questions that each fit had not seen.

python -m tests.benchmarks.fit_ranking WORK_FOLDER BENCHMARK.jsonl... [--write] [--without FEATURE...]
"""

import argparse
import hashlib
import json
import os
import random
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from core.library import Library
from core.recall.candidates import Field, Filters
from core.recall.engine import Recall
from core.recall.ranking import WEIGHTS, Network, Scorer, features_of
from core.recall.sources import messages_with_ids
from core.scopes import View
from core.text import words
from tests.benchmarks import recall_cases as cases
from tests.benchmarks.fit_gate import FOLDS, OWN, Adam, fit_gate, rounded
from tests.support import FakeClock

HIDDEN, NETWORKS, STEPS, BATCH = 12, 6, 500, 96
DECAY_LINEAR, DECAY_HIDDEN, DROPOUT = 0.0015, 0.003, 0.1


class Example(NamedTuple):
    """One query: its candidates' features, which of them are evidence, and how much evidence there is in all."""

    name: str
    fold: int
    features: dict[str, np.ndarray]
    right: np.ndarray
    evidence: int
    field: Field


def training_cases(paths):
    """Each case with its fold, or None where its questions are dealt among the folds."""
    own = {name: cases.invented(name) for name in cases.INVENTED}
    yield from ((case, None) for case in own.values())
    yield cases.mixed(), None
    yield cases.needing_memory(), None
    yield from ((case, None) for case in cases.beginnings())
    for path in paths:
        found = list(cases.published(path))
        yield from ((case, number % FOLDS if len(found) > 1 else None) for number, case in enumerate(found))
        if len(found) > 1:
            # Short messages and lone facts must still be found among much other talk.
            crowd = found[0]._replace(questions={})
            yield cases.together("crowded", crowd, own["facts-en"], own["chat-en"], own["people-zh"]), None


def typed_keywords(case, count):
    """Queries of one to three words, as typed in a search box. Whatever has them all is evidence."""
    chance = random.Random(0)
    terms = {message["id"]: set(words.terms(message["text"])) for message in case.messages}
    speakers = {message.get("speaker", "").casefold() for message in case.messages}
    questions = {}
    for message in chance.sample(case.messages, count * (len(case.messages) > count)):
        if known := [word for word in words.keywords(message["text"]) if word not in speakers]:
            query = " ".join(chance.sample(known, min(len(known), chance.randint(1, 3))))
            questions[query] = {id for id, held in terms.items() if held >= set(words.terms(query))}
    return case._replace(name="keywords", questions={query: ids for query, ids in questions.items() if len(ids) < 6})


def unanswerable(case):
    """Prompts that need no memory, and questions about the other invented memories."""
    prompts = cases.needing_no_memory()
    if case.name in ("facts-zh", "facts-en", "agent"):
        prompts += [query for name in ("people-zh", "chat-zh", "chat-en") for query in cases.invented(name).questions][
            ::4
        ]
    elif case.name not in ("mixed", "crowded", *cases.LIVES, "coding"):
        prompts = random.Random(str(case.messages[:5])).sample(prompts, 60 if case.name == "tiny" else 25)
    return case._replace(name="none", questions=dict.fromkeys(prompts, ()))


def library_of(case, folder):
    """The case's store, which is kept in the work folder since encoding is slow."""
    name = hashlib.sha256(json.dumps(case.messages).encode()).hexdigest()[:12]
    library = Library(os.environ | {"MEMTRAY_HOME": str(folder / name)}, clock=FakeClock(cases.TODAY))
    cases.load(library, case)
    return library


def examples_of(library, case, fold, semantic):
    recall = library.part(Recall)
    for number, (text, evidence) in enumerate(case.questions.items()):
        query = recall.read(View(), text, semantic)
        if not query.weights:
            continue
        field = Field(recall.index, View(), query, Filters())
        if len(rows := field.candidates(10)):
            items = [item for item, _, _ in map(recall.index.locate(rows.tolist()).get, rows.tolist())]
            messages = messages_with_ids(library, items)
            right = np.array([item in messages and messages[item].message_id in evidence for item in items])
            features = features_of(field, rows)
        else:
            features, right = {}, np.zeros(0, bool)
        # A question that recurs in another case, or in translation, must fall in the same fold.
        dealt = number if case.name not in OWN else sum(text.encode())
        yield Example(case.name, dealt % FOLDS if fold is None else fold, features, right, len(evidence), field)


def collect(folder, paths):
    examples = {"keywords": [], "meaning": []}
    for case, fold in training_cases(paths):
        with closing(library_of(case, folder)) as library:
            for asked in (case, typed_keywords(case, 12), unanswerable(case)):
                for kind, found in examples.items():
                    found += examples_of(library, asked, fold, kind == "meaning")
    return examples


def table(example, names):
    return np.array([example.features[name] for name in names], np.float32).T


def fit(examples, names):
    """Several small networks, each fitted to a softmax loss, and averaged into one."""
    examples = [example for example in examples if example.right.any() for _ in range(_turns(example))]
    tables = [table(example, names) for example in examples]
    whole = np.concatenate(tables)
    mean, spread = whole.mean(axis=0), np.maximum(whole.std(axis=0), 0.15)
    tables = [(each - mean) / spread for each in tables]
    fits = [
        _descend(tables, [each.right for each in examples], np.random.default_rng(seed)) for seed in range(NETWORKS)
    ]
    linear, hidden, biases, output = zip(*fits, strict=True)
    hidden = np.concatenate(hidden, axis=1) / spread[:, None]
    biases, output = np.concatenate(biases) - mean @ hidden, np.concatenate(output) / NETWORKS
    return Network(names, *map(rounded, (np.mean(linear, axis=0) / spread, hidden, biases, output)))


def _turns(example):
    """A tiny store leaves nothing to order, and the published sets must not drown among the invented ones."""
    return 0 if example.name == "tiny" else 1 if example.name in (*OWN, "keywords") else 3


def _descend(tables, rights, chance):
    width = tables[0].shape[1]
    weights = [np.zeros(width), chance.normal(0, 0.1, (width, HIDDEN)), np.zeros(HIDDEN), chance.normal(0, 0.3, HIDDEN)]
    weights = [each.astype(np.float32) for each in weights]
    descent = Adam(weights, STEPS)
    for _ in range(STEPS):
        batch = chance.integers(len(tables), size=BATCH)
        kept = ((chance.random((BATCH, width)) > DROPOUT) / (1 - DROPOUT)).astype(np.float32)
        slopes = _slopes(
            weights, [tables[at] * keep for at, keep in zip(batch, kept, strict=True)], [rights[at] for at in batch]
        )
        descent.step(slopes)
    return weights


def _slopes(weights, tables, rights):
    """Each piece of evidence competes with the wrong candidates, and not with the other evidence."""
    linear, hidden, biases, output = weights
    given, right, sizes = np.concatenate(tables), np.concatenate(rights), [len(each) for each in rights]
    starts = np.cumsum([0, *sizes[:-1]])

    def per_query(combine, values):
        return combine.reduceat(values, starts).repeat(sizes)

    inner = np.tanh(given @ hidden + biases)
    scores = given @ linear + inner @ output
    odds = np.exp(scores - per_query(np.maximum, scores)) + 1e-12
    rivals = per_query(np.add, odds * ~right)
    share = right / per_query(np.add, right.astype(np.float32)) / (odds + rivals)
    error = np.where(right, -share * rivals, odds * per_query(np.add, share)) / len(tables)
    within = error[:, None] * output * (1 - inner**2)
    return (
        error @ given + DECAY_LINEAR * linear,
        given.T @ within + DECAY_HIDDEN * hidden,
        within.sum(axis=0),
        error @ inner + DECAY_HIDDEN * output,
    )


def cross_validate(examples, names):
    """For each set: recall at 1, 5 and 10, and among all candidates."""
    found = defaultdict(list)
    for fold in range(FOLDS):
        network = fit([example for example in examples if example.fold != fold], names)
        for example in (example for example in examples if example.fold == fold):
            scores = Scorer(network)(example.features) if example.features else np.zeros(0)
            if example.features:
                example.features["unseen_score"] = scores
            if example.evidence:
                ranked = example.right[np.argsort(-scores)]
                found[example.name].append([ranked[:depth].sum() / example.evidence for depth in (1, 5, 10, None)])
    return {name: np.mean(figures, axis=0) for name, figures in found.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("benchmarks", type=Path, nargs="*")
    parser.add_argument("--without", nargs="*", default=[], help="leave these features out, to see what they are worth")
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    arguments = parser.parse_args()
    networks = {}
    for kind, examples in collect(arguments.folder, arguments.benchmarks).items():
        names = [name for name in examples[0].features if name not in arguments.without]
        print(f"{kind:12}    @1    @5   @10   all")
        for name, figures in cross_validate(examples, names).items():
            print(f"  {name:10}", *(f"{figure:.3f}" for figure in figures))
        networks |= {kind: fit(examples, names)} | fit_gate(kind, examples)
    if arguments.write:
        WEIGHTS.write_bytes(msgspec.json.encode(networks) + b"\n")


if __name__ == "__main__":
    main()
