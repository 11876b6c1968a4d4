"""The queries that the ranking is fitted to, each with its candidates' features. They are kept in the work folder."""

import hashlib
import pickle
import random
from contextlib import closing
from typing import NamedTuple

import numpy as np

from core.facts.records import facts_with_ids
from core.journal.messages import messages_with_ids
from core.models.model import Model
from core.models.model_files import JUDGE_GRAPH
from core.recall.candidates import Field, Filters
from core.recall.engine import Recall
from core.recall.need import need_by_rule
from core.recall.ranking import features_of
from core.recall.relevance import phrasing, query_features
from core.scopes import View
from core.text import words
from tests.benchmarks import recall_cases as cases
from tests.support import DATA, ROOT

FOLDS = 5
PUBLISHED = ("locomo", "madial-en", "madial-zh", "beam", "lives", "stories")
KINDS = ("meaning", "keywords")
FEATURE_MODULES = ("candidates", "closeness", "entries", "features", "meaning", "query", "relevance", "splitting")


class Example(NamedTuple):
    """One query. `messages` numbers each candidate's message, and those below `evidence` are the ones wanted."""

    name: str
    fold: int
    features: dict[str, np.ndarray]
    messages: np.ndarray
    evidence: int
    of_query: dict[str, float]
    phrasing: set[str]

    @property
    def right(self):
        return self.messages < self.evidence


def fold_of(text):
    """A question that recurs in another store falls in the same fold."""
    return sum(text.encode()) % FOLDS


def stores(data):
    """Each store, whether it is saved, and the sets of queries for it, each with a function that gives their folds."""
    own = {name: cases.invented(name) for name in cases.INVENTED}
    sets = {name: list(cases.published(data / f"{name}.jsonl")) for name in PUBLISHED}
    for path in sorted((DATA / "stories").glob("practice*.jsonl")):
        sets["stories"] += [case._replace(name="stories") for case in cases.published(path)]
    # Short messages and lone facts must still be found among much other talk.
    crowd = sets["locomo"][0]._replace(questions={})
    crowded = cases.together("crowded", crowd, own["facts-en"], own["chat-en"], own["people-zh"])
    for case in (*own.values(), cases.mixed(), crowded):
        yield case, True, [(each, _by_text) for each in (case, _typed_keywords(case), _unanswerable(case, 50))]
    for number, case in enumerate(cases.beginnings()):
        yield case, bool(number % 2), [(case, _by_text), (_unanswerable(case, 6), _by_text)]
    for case in (own[name] for name in (*cases.LIVES, "agent")):
        yield case, False, [(case._replace(name="unsaved"), _by_text), (_unanswerable(case, 25), _by_text)]
    prompts, sets["unseen-lives"] = cases.one_off_prompts(data), list(cases.unseen_lives())
    for name, found in sets.items():
        for number, case in enumerate(found):
            fold = (
                (lambda place, _, number=number: number % FOLDS) if len(found) > 1 else lambda place, _: place % FOLDS
            )
            asked = [(case, fold), (_typed_keywords(case), fold), (_unanswerable(case, 6), _by_text)]
            language = "en" if case.messages[0]["text"][:20].isascii() else "zh"
            share = {"lives": 15, "stories": 50, "madial-zh": len(prompts["zh"])}.get(name, 5)
            chosen = random.Random(number).sample(prompts[language], share)
            yield case, True, [*asked, (cases.Case(f"one-off-{language}", [], dict.fromkeys(chosen, ())), _by_text)]


def _by_text(_, text):
    return fold_of(text)


def _typed_keywords(case, count=8):
    """Queries of one to three words, as typed in a search box. Whatever has them all is evidence."""
    chance = random.Random(0)
    terms = {message["id"]: set(words.terms(message["text"])) for message in case.messages}
    speakers = {message.get("speaker", "").casefold() for message in case.messages}
    questions = {}
    for message in chance.sample(case.messages, count):
        if known := [word for word in words.keywords(message["text"]) if word not in speakers]:
            query = " ".join(chance.sample(known, min(len(known), chance.randint(1, 3))))
            questions[query] = {id for id, held in terms.items() if held >= set(words.terms(query))}
    return case._replace(name="keywords", questions={query: ids for query, ids in questions.items() if len(ids) < 6})


def _unanswerable(case, count):
    """Prompts that need no memory, and questions about the other invented memories."""
    prompts = random.Random(str(case.messages[:5])).sample(cases.needing_no_memory(), count)
    if case.name in ("facts-zh", "facts-en", "agent"):
        others = [query for name in ("people-zh", "chat-zh", "chat-en") for query in cases.invented(name).questions]
        prompts += others[::4]
    return case._replace(name="none", questions=dict.fromkeys(prompts, ()))


def _examples(library, case, fold, kind):
    recall, encoder = library.part(Recall), library.part(Model).encoder if kind == "meaning" else None
    for place, (text, evidence) in enumerate(case.questions.items()):
        query = recall.read(View(), text, None if encoder else need_by_rule(text))
        field = Field(recall.index, View(), query, Filters(), encoder) if query.weights else None
        if field is None or not len(rows := field.candidates(10)):
            yield Example(case.name, fold(place, text), {}, np.zeros(0, int), len(evidence), {}, set())
            continue
        numbers = {id: number for number, id in enumerate(sorted(evidence))}
        messages = np.array([numbers.setdefault(id, len(numbers)) for id in _message_ids(library, rows.tolist())])
        features = {name: values.astype(np.float32) for name, values in features_of(field, rows)[0].items()}
        of_query = query_features(field)
        if not encoder:
            features, of_query = (
                {name: each[name] for name in each if not name.startswith("judged_")} for each in (features, of_query)
            )
        yield Example(case.name, fold(place, text), features, messages, len(evidence), of_query, phrasing(query))


def _message_ids(library, rows):
    places = library.part(Recall).index.locate(rows)
    items = [places[row].item for row in rows]
    sources = {fact.id: fact.message for fact in facts_with_ids(library, items)}
    messages = messages_with_ids(library, [sources.get(item, item) for item in items])
    return [messages[sources.get(item, item)].message_id for item in items]


def examples(folder, data, kind):
    """Worked out again only when the judge, or the code or word lists behind the features, have changed."""
    sources = [
        *(ROOT / "core" / "recall" / f"{name}.py" for name in FEATURE_MODULES),
        *sorted((ROOT / "assets" / "recall").glob("*.txt")),
    ]
    sources += [JUDGE_GRAPH] * (kind == "meaning")
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]
    if not (kept := folder / f"{kind}-{digest}.pickle").exists():
        found = []
        for store, saved, asked in stores(data):
            # Those prompts were written to share no word with their evidence.
            if kind == "keywords" and store.name == "unseen-lives":
                continue
            with closing(cases.library_of(store, folder, saved)) as library:
                found += [each for case, fold in asked for each in _examples(library, case, fold, kind)]
        kept.write_bytes(pickle.dumps(found))
    return pickle.loads(kept.read_bytes())
