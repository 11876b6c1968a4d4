"""Turn the labelled text into training cases, composing new ones afresh for each round."""

import re
from collections import defaultdict

from core.models import windows
from tests.benchmarks.judging import examples
from tests.benchmarks.judging.cases import FIRST_PERSON
from tests.benchmarks.judging.examples import LASTING, Said, Span
from tests.benchmarks.judging.living import LifeMaker

# "I" before a verb, and 我 before anything but a noun that it owns.
SUBJECT = re.compile(r"I (?=[a-z])|我(?=[在住是有不对每喜爱养开吃喝会叫从打决要最现平一已刚今])")
VERB_JOINS = {"en": [" and ", " and ", ", and ", ", ", " but "], "zh": ["，", "，", "，", " ", "，而且"]}
JOINS = {
    "en": [". ", ". ", ". ", ", ", ", ", " ", " ", "\n", ". Also, ", ". btw ", " and ", ", and ", " so "],
    "zh": ["。", "。", "，", "，", "，", " ", "", "\n", "。另外，", "，还有"],
}
REPLY_TOKENS = 96
# How many cases of each kind are composed for a round.
FRAMED, JOINED, COMPOUNDS, LONG_ORDERS = 1800, 600, 500, 1000
REFERENCES = ("https://docs.example.org/guide/setup", "https://github.com/acme/kit", "src/app.ts", "models.py")
# How often a round takes each line of a topic. Those that are most like real talk come most often.
SHARES = {"short": 0.25, "lives": 0.55, "sessions": 0.9, "requirements": 1, "oneoff": 1, "reminders": 5}
SHARES |= {"replies": 1.5, "plain": 1.5, "profile": 3, "played": 3}
USUAL_SHARE = 0.45
CODING_TOPICS = ("coding", "requirements", "sessions")


class Composer(LifeMaker):
    def __init__(self, encoder, public, seed):
        super().__init__(encoder, seed)
        self.public = public
        self.talks = [
            (language, topic.rstrip("0123456789"), examples.parse_talk(line))
            for language, topic, line in examples.lines("talk")
        ]
        self.talks += [(life.language, "lives", turns) for life in self.lives for turns in life.talk]
        self.prompts = [(language, examples.parse_prompt(line)) for language, _, line in examples.lines("prompts")]
        self.frames = [(language, line) for language, _, line in examples.lines("frames")]
        self.statements, self.requests, self.pastes, self.prose = (defaultdict(list) for _ in range(4))
        self.openings, self.replies = defaultdict(list), defaultdict(list)
        for language, topic, turns in self.talks:
            # These labels hold only inside a project.
            if topic != "sessions":
                self.collect(language, turns)
        for language, _, pair in self.pairs:
            self.statements[language].append(Span(pair.earlier, LASTING, flag="?"))

    def collect(self, language, turns):
        first = turns[0]
        if first.role == "user" and first.only("-") and 12 < len(first.text.encode()) < 160:
            self.requests[language].append(Span(first.text))
        if first.role == "user" and all(turn.only("-" + LASTING) for turn in turns):
            self.openings[language].append(first.turn)
            self.replies[language] += [turn.turn for turn in turns if turn.role != "user"]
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
            *self.long_orders(),
            *self.relations(),
            *self.debts(),
            *self.strangers(),
            *self.from_lives(),
            *self.from_cards(),
            *self.needs(),
            *self.from_public(),
        ]
        self.chance.shuffle(cases)
        return cases

    def written(self):
        for language, topic, turns in self.talks:
            for _ in range(self.times(SHARES.get(topic, USUAL_SHARE))):
                in_project = topic == "sessions" or self.maybe(0.7 if topic in CODING_TOPICS else 0.04)
                # As in a save, a message in a project is mostly read by itself.
                for part in [[turn] for turn in turns] if in_project and topic in CODING_TOPICS else [turns]:
                    if part[0].role == "user" or len(part) == len(turns) or not part[0].only("-"):
                        yield from self.conversation(language, part, in_project=in_project)
            # An assistant's findings are few among all that is written.
            for reply in (turn for turn in turns if turn.role != "user" and not turn.only("-")):
                yield from self.conversation(language, [reply])

    def long_orders(self):
        """Several of a developer's messages as one, as a list or with a link or a file's name at the end."""
        orders = [(x, turns[0]) for x, topic, turns in self.talks if topic == "sessions" and turns[0].role == "user"]
        for start in self.chance.sample(range(len(orders) - 4), min(LONG_ORDERS, len(orders) // 4)):
            (language, _), *_ = some = orders[start : start + self.chance.choice([1, 1, 2, 2, 3, 4])]
            bullet, spans = self.chance.choice(["", "", "- ", "{}. "]) * (len(some) > 1), []
            for number, (_, said) in enumerate(some, 1):
                first, *rest = said.spans
                lead = self.chance.choice(["\n"] if bullet else ["\n", "\n\n", " "]) * (number > 1)
                spans += [Span(lead + bullet.format(number), ""), first, *rest]
            spans.append(Span(f" @{self.chance.choice(REFERENCES)}" * (len(some) == 1), ""))
            yield from self.conversation(language, [Said("user", [x for x in spans if x.text])], in_project=True)

    def conversation(self, language, turns, last_only=False, in_project=False):
        change = self.noise(language)
        turns = [Said(turn.role, [span._replace(text=change(span.text)) for span in turn.spans]) for turn in turns]
        for number, said in list(enumerate(turns))[-1 if last_only else 0 :]:
            earlier = [turn.turn for turn in turns[:number]]
            if said.role != "user":
                if len(turns) == 1 or last_only or not said.only("-") or self.maybe(0.15):
                    yield self.marked(windows.reply_window(self.encoder, said.text, REPLY_TOKENS), said)
                continue
            # Or the mere presence of earlier turns would suggest a game or a paste.
            if not earlier and self.replies[language] and self.maybe(0.08 if in_project else 0.25):
                pools = (self.openings, self.replies) * self.chance.choice([1, 2])
                earlier = [self.chance.choice(pool[language]) for pool in pools]
            yield from self.message(said, earlier, in_project)

    def message(self, said, earlier, in_project=False):
        found = windows.message_windows(self.encoder, said.turn, earlier, in_project=in_project)
        return [self.marked(window, said) for window in self.chance.sample(found, min(len(found), 3))]

    def composed(self):
        for _ in range(FRAMED):
            language, frame = self.chance.choice(self.frames)
            yield from self.conversation(language, self.framed(language, frame), True, self.maybe(0.1))
        for _ in range(JOINED):
            language = self.chance.choice(["en", "zh"])
            pools = self.chance.choices(
                [self.statements, self.requests], k=self.chance.choice([2] * 12 + [3, 3, 3, 4, 6, 14])
            )
            spans = self.joined(language, [self.chance.choice(pool[language]) for pool in pools])
            yield from self.conversation(language, [Said("user", spans)])
        for language in JOINS:
            for spans in self.compounds(language, COMPOUNDS):
                yield from self.conversation(language, [Said("user", spans)])
        for language, _, pair in self.chance.sample(self.pairs, len(self.pairs) // 10):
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

    def needs(self):
        # The rarer needs are taught here alone.
        rare = [each for each in self.prompts if not {"none", "advice", "recall"} & set(each[1].labels)]
        for language, prompt in [*rare, *self.chance.sample(self.prompts, len(self.prompts) * 2 // 3)]:
            text = prompt.text
            if self.maybe(0.02):
                text = f"{self.chance.choice(self.pastes[language])}\n\n{text}"
            yield self.need(prompt.labels, self.noise(language)(text))
        for language, topic, turns in self.talks:
            share = 0.35 if topic.startswith("oneoff") else 0 if turns[0].only("-") else 0.06
            if turns[0].role == "user" and turns[0].only("-hr") and self.maybe(share):
                yield self.need(["none"], self.noise(language)(turns[0].text))

    def need(self, labels, text):
        return self.answered(windows.prompt_window(self.encoder, text), self.need_columns(labels))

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
                context = earlier if self.maybe(0.2) else []
                if turn.role != "user" and self.maybe(0.3):
                    reply = Said(turn.role, [Span(turn.text, "-l")])
                    yield self.marked(windows.reply_window(self.encoder, turn.text, REPLY_TOKENS), reply)
                elif message.get("lasting") is False and self.maybe(0.6):
                    yield from self.message(Said("user", [Span(turn.text, "-h")]), context, True)[:1]
                elif (
                    message.get("lasting")
                    and len(found := self.message(Said("user", [Span(turn.text, "")]), context, True)) == 1
                ):
                    yield from [found[0]._replace(lasting_somewhere=True)] * 2
