"""Training cases from whole lives, where all of one person's other statements are the wrong answers."""

import numpy as np

from core.models import judge, windows
from core.models.verdicts import NEEDS, NEWS
from tests.benchmarks.judging.cases import Search
from tests.benchmarks.judging.examples import NEWS_OF
from tests.benchmarks.judging.lives import cards, lives, scraps
from tests.benchmarks.judging.pairing import LANGUAGES, PairMaker

NEAREST_RIVALS, CARD_RIVALS = 5, 48
# Two cards whose statements lie this close together may be on one subject.
SAME_CARD = 0.7
# Lives and cards call every direct question `recall`.
MEANT = {need: [need] for need in NEEDS} | {"recall": ["recall", "plans", "person"]}
SHORT_RIVALS = 8


class LifeMaker(PairMaker):
    def __init__(self, encoder, seed):
        super().__init__(encoder, seed)
        self.lives, self.cards = lives(held_out=False), cards()
        self.scraps = {language: scraps(language) for language in LANGUAGES}

    def from_lives(self):
        for life in self.lives:
            yield from self.changes(life)
            for _ in range(2):
                yield from self.questions(life)

    def from_cards(self):
        """A card's statements are to be found among other cards', less those that are nearly on its subject too."""
        for language, among in self.cards.items():
            vectors = [self.centred(card["S"]) for card in among]
            centres = np.stack([each.mean(axis=0) for each in vectors])
            centres /= np.linalg.norm(centres, axis=1, keepdims=True)
            owners, vectors = np.repeat(range(len(among)), list(map(len, vectors))), np.concatenate(vectors)
            for number, card in enumerate(among):
                rows = np.flatnonzero(owners == number)
                rivals = np.flatnonzero((centres @ centres[number] < SAME_CARD)[owners]).tolist()
                for kind, text in ((kind, text) for kind, texts in card.items() for text in texts):
                    if kind == "S" and self.maybe(0.6):
                        continue
                    own = [row for row, each in zip(rows, card["S"], strict=True) if each != text]
                    shown = [*own, *self.chance.sample(rivals, min(len(rivals), CARD_RIVALS))]
                    lay_out = windows.statement_window if kind == "S" else windows.prompt_window
                    labels = [] if kind == "S" else MEANT[kind] + ["none"] * (kind == "advice")
                    case = self.answered(lay_out(self.encoder, self.noise(language)(text)), self.need_columns(labels))
                    search = Search(self.centred([text])[0], vectors[shown], np.arange(len(shown)) < len(own))
                    yield case._replace(search=search)

    def changes(self, life):
        vectors = self.centred([each.text for each in life.statements])
        subjects = np.array([each.span.subject for each in life.statements])
        for number, later in enumerate(life.statements):
            same = subjects == later.span.subject
            rivals = np.flatnonzero(~same[:number])
            nearest = rivals[np.argsort(vectors[rivals] @ -vectors[number])][:NEAREST_RIVALS].tolist()
            relation = later.span.relation if later.previous is not None else ""
            if relation:
                yield self.pair(life.language, [relation], life.statements[later.previous].text, later.text)
            for among in (nearest, rivals.tolist()):
                if among and self.maybe(0.8 if relation else 0.25):
                    earlier = life.statements[self.chance.choice(among)]
                    yield self.pair(life.language, ["none", "adds"], earlier.text, later.text)
            if relation or self.maybe(0.6):
                # A first word on a subject may be news all the same, but a new plan or to-do is never its own ending.
                is_new_task = not relation and later.span.letters in ("p", "t")
                sound = NEWS_OF.get(relation, "state" if is_new_task else None)
                sounds = [judge.NEWS_COLUMNS.start + NEWS.index(sound)] if sound else []
                case = self.answered(windows.statement_window(self.encoder, self.written_as(life, later.text)), sounds)
                shown = np.arange(len(same)) != number
                yield case._replace(search=Search(vectors[number], vectors[shown], same[shown]))

    def questions(self, life):
        idle = [turns[0].text for turns in life.talk if turns[0].only("-hr")]
        # The encoder puts any two short texts close together.
        idle += self.chance.sample(self.scraps[life.language], SHORT_RIVALS)
        for question in life.questions:
            texts = [self.chance.choice([each.text, each.sentence, each.sentence]) for each in life.statements]
            wanted = np.array([each.span.subject in question.subjects for each in life.statements])
            # A sentence with two statements is no wrong answer for either.
            right = {each.sentence for each, is_wanted in zip(life.statements, wanted, strict=True) if is_wanted}
            wanted = np.append(wanted | [text in right for text in texts], np.zeros(len(idle), bool))
            window = windows.prompt_window(self.encoder, self.written_as(life, question.text))
            case = self.answered(
                self.smudged(window) if self.maybe(0.2) else window, self.need_columns(MEANT[question.need])
            )
            yield case._replace(search=Search(self.centred([question.text])[0], self.centred(texts + idle), wanted))

    def written_as(self, life, text):
        return self.noise(life.language)(text)

    def need_columns(self, labels):
        return [judge.NEED_COLUMNS.start + NEEDS.index(label) for label in labels]
