"""Turn the labelled text into training cases, composing new ones afresh for each round."""

import random
import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from opencc import OpenCC

from core.models import judge, windows
from core.models.verdicts import NEEDS, NEWS, RELATIONS
from tests.benchmarks.judging import examples
from tests.benchmarks.judging.examples import LASTING, LETTERS, Said, Span
from tests.benchmarks.judging.subjects import UNCHANGED, Subjects

TRADITIONAL = OpenCC("s2twp")
PAUSE = re.compile(r"[,.!?;:](?=\s|$)|[，。！？；：、]")
FIRST_PERSON = re.compile(r"(?i)\b(i|im|ive|my|we|our)\b|我")
# "I" before a verb, and 我 before anything but a noun that it owns.
SUBJECT = re.compile(r"I (?=[a-z])|我(?=[在住是有不对每喜爱养开吃喝会叫从打决要最现平一已刚今])")
VERB_JOINS = {"en": [" and ", " and ", ", and ", ", ", " but "], "zh": ["，", "，", "，", " ", "，而且"]}
JOINS = {
    "en": [". ", ". ", ". ", ", ", ", ", " ", " ", "\n", ". Also, ", ". btw ", " and ", ", and ", " so "],
    "zh": ["。", "。", "，", "，", "，", " ", "", "\n", "。另外，", "，还有"],
}
PLACES = {"": 0, "@a": 1, "@p": 2}
NEWS_OF = {"replaces": "change", "amends": "change", "cancels": "ending", "done": "ending"}
REPLY_TOKENS = 96
# The tokenizer numbers its tokens from the commonest to the rarest.
UNKNOWN, COMMON_TOKENS = 0, 8000
DRAWN_PAIRS, DRAWN_STATEMENTS = 4200, 300
LASTING_WEIGHT = 1.5
REPEATED_TOPICS = (
    "articles",
    "casual",
    "wordy",
    "chatty",
    "requirements",
    "stories",
    "oneoff10",
    "oneoff11",
    "coding10",
    "coding11",
)
# A neighbour this close to a pair's own earlier statement may well be changed by the later one too.
SAME_SUBJECT = 0.14


class Case(NamedTuple):
    window: windows.Window
    each: np.ndarray
    weights: np.ndarray
    whole: np.ndarray
    lasting_somewhere: bool = False


class Composer:
    def __init__(self, encoder, public, seed):
        self.encoder, self.public, self.chance = encoder, public, random.Random(seed)
        self.talks = [(language, topic, examples.parse_talk(line)) for language, topic, line in examples.lines("talk")]
        self.pairs = [(language, topic, examples.parse_pair(line)) for language, topic, line in examples.lines("pairs")]
        self.prompts = [(language, examples.parse_prompt(line)) for language, _, line in examples.lines("prompts")]
        self.frames = [(language, line) for language, _, line in examples.lines("frames")]
        self.statements, self.requests, self.pastes, self.prose, self.openings = (defaultdict(list) for _ in range(5))
        for language, _, turns in self.talks:
            self.collect(language, turns)
        for language, _, pair in self.pairs:
            self.statements[language].append(Span(pair.earlier, LASTING, flag="?"))

    def collect(self, language, turns):
        first = turns[0]
        if first.role == "user" and first.only("-") and 12 < len(first.text.encode()) < 160:
            self.requests[language].append(Span(first.text))
        answered = len(turns) > 1 and turns[1].role != first.role == "user"
        if answered and all(turn.only("-" + LASTING) for turn in turns):
            self.openings[language].append([turn.turn for turn in turns[:2]])
        for turn in turns:
            self.pastes[language] += [span.text.strip() for span in turn.spans if span.letters == "h"]
            others = [span.text for span in turn.spans if span.letters == "h" or turn.role != "user"]
            self.prose[language] += [text.strip() for text in others if len(text.encode()) > 170]
            if turn.role == "user" and turn is first:
                self.statements[language] += [s for s in turn.spans if s.lasting and len(s.text.encode()) > 20]

    def round(self):
        """One pass over the written examples, with composed ones among them."""
        cases = [
            *self.written(),
            *self.composed(),
            *self.relations(),
            *self.strangers(),
            *self.needs(),
            *self.from_public(),
        ]
        self.chance.shuffle(cases)
        return cases

    def written(self):
        for language, topic, turns in self.talks:
            if self.maybe(0.5 if topic == "short" else 0.8):
                yield from self.conversation(language, turns)
            if topic in REPEATED_TOPICS and self.maybe(0.7):
                yield from self.conversation(language, turns)

    def conversation(self, language, turns, last_only=False):
        change = self.noise(language)
        turns = [Said(turn.role, [span._replace(text=change(span.text)) for span in turn.spans]) for turn in turns]
        for number, said in list(enumerate(turns))[-1 if last_only else 0 :]:
            earlier = [turn.turn for turn in turns[:number]]
            if said.role != "user":
                if len(turns) == 1 or last_only or not said.only("-") or self.maybe(0.15):
                    yield self.marked(windows.reply_window(self.encoder, said.text, REPLY_TOKENS), said)
                continue
            if not earlier and self.maybe(0.12):
                earlier = self.chance.choice(self.openings[language])
            yield from self.message(said, earlier)

    def message(self, said, earlier):
        found = windows.message_windows(self.encoder, said.turn, earlier)
        return [self.marked(window, said) for window in self.chance.sample(found, min(len(found), 3))]

    def composed(self):
        for _ in range(len(self.talks) // 4):
            language, frame = self.chance.choice(self.frames)
            yield from self.conversation(language, self.framed(language, frame), last_only=True)
        for _ in range(len(self.talks) // 9):
            language = self.chance.choice(["en", "zh"])
            pools = self.chance.choices(
                [self.statements, self.requests], k=self.chance.choice([2] * 12 + [3, 3, 3, 4, 6, 14])
            )
            spans = self.joined(language, [self.chance.choice(pool[language]) for pool in pools])
            yield from self.conversation(language, [Said("user", spans)])
        for language in JOINS:
            for spans in self.compounds(language, len(self.talks) // 30):
                yield from self.conversation(language, [Said("user", spans)])
        for language, _, pair in self.chance.sample(self.pairs, len(self.pairs) // 4):
            yield from self.half(language, pair, self.chance.choice([pair.earlier, pair.later, pair.later]))
        for language, prompt in self.chance.sample(self.prompts, len(self.prompts) // 6):
            if not {"none", "advice", "recall"} & set(prompt.labels):
                yield from self.conversation(language, [Said("user", [Span(prompt.text)])])

    def half(self, language, pair, text):
        """One statement of a pair, as a message. Only a plan or a to-do can be done."""
        letters = "pt" if pair.labels == ["done"] else LASTING
        return self.conversation(language, [Said("user", [Span(text, letters, flag="?")])])

    def compounds(self, language, count):
        """Two statements in one sentence, of which the second may leave out the subject of the first."""
        short = [each for each in self.statements[language] if len(each.text.encode()) < 60]
        own = [each for each in short if SUBJECT.match(each.text)]
        others = [each for each in short if not SUBJECT.match(each.text)]
        for _ in range(count):
            shares = self.maybe(0.45)
            first, second = self.chance.choice(own), self.chance.choice(own if shares else others)
            text = SUBJECT.sub("", second.text, 1) if shares else second.text
            yield self.joined(language, [first, second._replace(text=text, shares_subject=shares)], VERB_JOINS)

    def framed(self, language, frame):
        """The frame with its choices made, and the same kind of statement in each slot, whoever's it is there."""
        return [
            Said(turn.role, [part for span in turn.spans for part in self.filled(language, span)])
            for turn in examples.parse_talk(examples.chosen(frame, self.chance))
        ]

    def filled(self, language, span):
        if "<>" not in span.text:
            return [span]
        if span.letters == "h" and self.maybe(0.08):
            document = self.chance.choice(["\n", "\n\n", " "]).join(self.chance.sample(self.prose[language], 4))
            return [span._replace(text=span.text.replace("<>", document))]
        if span.letters == "h" and self.maybe(0.3):
            return [span._replace(text=span.text.replace("<>", self.chance.choice(self.pastes[language])))]
        count = self.chance.choice([1, 1, 1, 1, 2, 2, 3]) if span.letters != "h" or self.maybe(0.96) else 14
        drawn = self.chance.sample(self.statements[language], count * 3)
        drawn.sort(key=lambda each: not FIRST_PERSON.search(each.text))
        spans = self.joined(language, drawn[:count])
        if span.letters == "=":
            return [*spans, Span(span.text.partition("<>")[2], "")]
        return [span._replace(text=span.text.replace("<>", "".join(each.text for each in spans)))]

    def joined(self, language, spans, joins=JOINS):
        joined, spans, lead = [], list(spans), ""
        for number, span in enumerate(spans, 1):
            text = span.text.strip().rstrip(",，;；、")
            join = self.chance.choice(joins[language]) if number < len(spans) else JOINS[language][0].strip()
            if number < len(spans):
                text = text.rstrip(".。")
            if join not in (". ", "。", "\n") and number < len(spans) and spans[number].text[:2] not in ("I ", "I'"):
                following = spans[number].text
                spans[number] = spans[number]._replace(text=following[0].lower() + following[1:])
            # A joining word belongs to what follows it, as it does in the written examples.
            pause, word = re.fullmatch(r"(\W*)(.*)", join, re.DOTALL).groups()
            joined.append(
                span._replace(text=lead + text + (pause.lstrip(".,。，") if text[-1:] in ".!?。！？" else pause))
            )
            lead = word
        return joined

    def relations(self):
        for language, topic, pair in self.pairs:
            if topic != "short" or self.maybe(0.6):
                yield self.pair(language, *pair)
                yield from self.news(language, pair, 0.3)
        for language in JOINS:
            # The short pairs share a few subjects, so that another's earlier statement is too often changed as well.
            pairs = [pair for each, topic, pair in self.pairs if each == language and topic != "short"]
            for earlier, later in self.neighbours(pairs, len(pairs) // 3):
                yield self.pair(language, ["none"], earlier, later)
            subjects = Subjects(language, self.chance, self.vectors)
            for _ in range(DRAWN_PAIRS):
                drawn = subjects.pair()
                yield self.pair(language, *drawn)
                yield from self.news(language, drawn, 0.2 if drawn.labels in (["cancels"], ["done"]) else 0.03)
                if drawn.labels in (["replaces"], ["cancels"], ["done"]) and self.maybe(0.08):
                    yield from self.half(language, drawn, drawn.later)
            for _ in range(DRAWN_STATEMENTS):
                yield from self.conversation(language, examples.parse_talk(subjects.marked()))
            for span in self.chance.sample(self.statements[language], len(pairs) // 60):
                yield self.pair(language, ["repeat"], span.text, self.noise(language)(span.text))

    def strangers(self):
        """Two statements in different languages, taken at random, and so on different subjects."""
        sides = [
            [pair for each, topic, pair in self.pairs if each == language and topic != "short"] for language in JOINS
        ]
        for _ in range(len(self.pairs) // 30):
            first, second = map(self.chance.choice, self.chance.sample(sides, 2))
            yield self.pair("en", ["none"], first.earlier, second.later)

    def news(self, language, pair, share):
        """The later half of a pair that changes something is news. The earlier half is not."""
        if set(pair.labels) <= NEWS_OF.keys() and self.maybe(share):
            yield self.sounding(language, pair.later, {NEWS_OF[label] for label in pair.labels})
        if pair.labels != UNCHANGED and self.maybe(share):
            yield self.sounding(language, pair.earlier, {"state"})

    def sounding(self, language, text, labels):
        window = windows.statement_window(self.encoder, self.noise(language)(text))
        return self.answered(window, [judge.NEWS_COLUMNS.start + NEWS.index(label) for label in labels])

    def neighbours(self, pairs, count):
        """Later statements, each with a near neighbour from another pair, as a store would offer it."""
        earlier, later = (self.vectors([pair[side] for pair in pairs]) for side in (1, 2))
        for number in self.chance.sample(range(len(pairs)), count):
            # A person's store is small, so its nearest statements are not very near.
            store = np.array(self.chance.sample(range(len(pairs)), min(len(pairs), 250)))
            store = store[earlier[store] @ earlier[number] < SAME_SUBJECT]
            nearest = store[np.argsort(earlier[store] @ -later[number])[:5]]
            yield pairs[self.chance.choice(nearest)].earlier, pairs[number].later

    def vectors(self, texts):
        known = self.encoder.__dict__.setdefault("training_vectors", {})
        known.update({text: self.encoder.vector(text) for text in texts if text not in known})
        vectors = np.stack([known[text] for text in texts])
        vectors -= vectors.mean(axis=0)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def pair(self, language, labels, earlier, later):
        window = windows.pair_window(self.encoder, self.noise(language)(earlier), self.noise(language)(later))
        return self.answered(window, [RELATIONS.index(label) for label in labels])

    def needs(self):
        for language, prompt in self.chance.sample(self.prompts, len(self.prompts) * 2 // 3):
            text = prompt.text
            if self.maybe(0.02):
                text = f"{self.chance.choice(self.pastes[language])}\n\n{text}"
            yield self.need(prompt.labels, self.noise(language)(text))
        for language, topic, turns in self.talks:
            share = 0.35 if topic.startswith("oneoff") else 0 if turns[0].only("-") else 0.1
            if turns[0].role == "user" and turns[0].only("-hr") and self.maybe(share):
                yield self.need(["none"], self.noise(language)(turns[0].text))

    def need(self, labels, text):
        columns = [judge.NEED_COLUMNS.start + NEEDS.index(label) for label in labels]
        return self.answered(windows.prompt_window(self.encoder, text), columns)

    def from_public(self):
        """These label whole messages, so any part of one that is not lasting may be handed over or played."""
        if not self.public:
            return
        for text in examples.public_prompts(self.public, "en")[::2]:
            yield from self.message(Said("user", [Span(text, "-hr")]), [])[:2]
            yield self.need(["none"], text)
        for case in examples.read_cases(self.public, "coding"):
            if case["id"] != examples.TRAINING_REPOSITORY:
                continue
            for message, turn, earlier in examples.with_earlier(case["messages"]):
                context = earlier if self.maybe(0.5) else []
                if turn.role != "user" and self.maybe(0.5):
                    reply = Said(turn.role, [Span(turn.text, "-l")])
                    yield self.marked(windows.reply_window(self.encoder, turn.text, REPLY_TOKENS), reply)
                elif message.get("lasting") is False and self.maybe(0.6):
                    yield from self.message(Said("user", [Span(turn.text, "-h")]), context)[:1]
                elif (
                    message.get("lasting")
                    and len(found := self.message(Said("user", [Span(turn.text, "")]), context)) == 1
                ):
                    yield from [found[0]._replace(lasting_somewhere=True)] * 2

    def noise(self, language):
        """A way of writing: as it is, dictated, without capitals, or in Traditional Chinese."""
        steps = []
        if self.maybe(0.16):
            gap = self.chance.choice(["", " "]) if language == "zh" else ""
            steps.append(lambda text: PAUSE.sub(gap, text))
        if language == "en" and self.maybe(0.15):
            steps.append(lambda text: text.lower().replace("'", ""))
        elif language == "en" and self.maybe(0.15):
            steps.append(lambda text: re.sub(r"^[a-z]|\bi\b", lambda found: found[0].upper(), text))
        if language == "zh" and self.maybe(0.1):
            steps.append(lambda text: text.replace("，", ","))
        if language == "zh" and self.maybe(0.12):
            steps.append(TRADITIONAL.convert)

        def change(text):
            for step in steps:
                text = step(text)
            return text

        return change

    def maybe(self, share):
        return self.chance.random() < share

    def answered(self, window, columns):
        case = blank(window)
        case.whole[columns] = 1
        return case

    def smudged(self, window):
        """With a few tokens unreadable, so that no line can be known by one rare word."""
        ids = [UNKNOWN if each > COMMON_TOKENS and self.maybe(0.15) else each for each in window.ids]
        return window._replace(ids=ids)

    def marked(self, window, said):
        case = blank(self.smudged(window) if self.maybe(0.5) else window)
        ends = np.cumsum([len(span.text) for span in said.spans])
        rows = defaultdict(list)
        for row, token in enumerate(window.judged, window.first):
            if token.end > token.start:
                rows[int(np.searchsorted(ends, token.end))].append(row)
        for number, among in rows.items():
            span = said.spans[number]
            case.each[np.ix_(among, [list(LETTERS).index(letter) for letter in span.letters])] = 1
            # A long span counts for more than a short one, but not in proportion.
            case.weights[among] = min(len(among) / 12, 3) ** 0.5 / len(among) * (LASTING_WEIGHT if span.lasting else 1)
            if span.lasting and span.flag != "?":
                case.each[among, judge.APPLIES_COLUMNS.start + PLACES[span.place]] = 1
                case.each[among, judge.CORE_COLUMN] = 1 if span.flag else -1
            if span.shares_subject is not None or (span.lasting and FIRST_PERSON.search(span.text[:12])):
                case.each[among, judge.SUBJECT_COLUMN] = 1 if span.shares_subject else -1
            if span.letters not in ("", "-h", "-hr", "-l"):
                case.each[among[1:], judge.FRESH_COLUMN] = -1
            if number - 1 in rows and (span.lasting or span.letters != said.spans[number - 1].letters):
                case.each[among[0], judge.FRESH_COLUMN] = 1
        return case


def blank(window):
    length = len(window.roles)
    shapes = [(length, judge.TOKEN_COLUMNS), length, judge.NEWS_COLUMNS.stop]
    return Case(window, *(np.zeros(shape, np.float32) for shape in shapes))
