"""Work out what must go from the database when something is forgotten. Planning changes nothing."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from core.facts.finding import facts_worded, replaced_by
from core.facts.records import Fact, facts_with_ids
from core.facts.revisions import versions
from core.facts.spans import said_in, spans_in, spans_of, where_said
from core.jobs.forget.logs import Erased
from core.jobs.forget.mentions import Sought, is_distinctive
from core.journal.cuts import cut_out
from core.journal.finding import holding_if_few, messages_holding, messages_saying, replies_to
from core.journal.messages import Message, messages_with_ids
from core.library import Library
from core.scopes import OWNER
from core.text import words
from core.text.restating import overlap, sentences_naming, speaks_of_user, telling_terms, wording_digest
from core.text.sentences import Span, joined, sentence_spans

# A word that so few messages hold gives the subject away wherever it stands.
_RARE = 20
# What is left of a sentence goes too, if it has no more tokens than "Remember that".
_STUB_TOKENS = 3


class Plan:
    """What goes from one scope.

    `messages` go whole, and `cuts` are the stretches that go from others. `trimmed` facts stay, without the words of
    a forgotten one. `statements` is every wording that is forgotten. `mentions` are messages that stay, but name it.
    """

    def __init__(self, library: Library, scope: str) -> None:
        self._library, self.scope = library, scope
        self.facts: dict[str, Fact] = {}
        self.messages: dict[str, Message] = {}
        self.cuts: dict[str, tuple[Message, list[Span]]] = {}
        self.trimmed: dict[str, tuple[Fact, str]] = {}
        self.statements: dict[str, Sought] = {}
        self.mentions: set[str] = set()
        # The ids of facts whose records went with the trash, but whose spans are still there.
        self.fact_ids: set[str] = set()
        self._parts = defaultdict[str, list[Span]](list)

    def __bool__(self) -> bool:
        return bool(self.fact_ids or self.messages or self.cuts or self.trimmed)

    @property
    def erased(self) -> Erased:
        touched = [*self.messages.values(), *(message for message, _ in self.cuts.values())]
        cut = [message.text[start:stop] for message, extents in self.cuts.values() for start, stop in extents]
        texts = [*self.statements, *cut, *(message.text for message in self.messages.values())]
        return Erased(texts, {*self.fact_ids, *self.messages, *self.cuts}, {message.thread for message in touched})

    def add_messages(self, messages: Sequence[Message]) -> None:
        """A message goes whole, with its copies and its facts."""
        copies = messages_saying(
            self._library, self.scope, [each.text for each in messages if is_distinctive(each.text)]
        )
        self.messages |= {each.id: each for each in (*messages, *copies)}
        said = {span.fact for span in said_in(self._library, self.messages)}
        self.add_facts(facts_with_ids(self._library, sorted(said)))
        self.fact_ids |= said
        self.add_statements(each.text for each in messages)

    def add_part(self, message: Message, extents: Sequence[Span]) -> None:
        """Stretches of a message go, with the facts that were said in them."""
        extents = [(start, min(stop, len(message.text))) for start, stop in extents if message.text[start:stop]]
        self._parts[message.id] += extents
        spans = said_in(self._library, [message.id])
        said = {span.fact for span in spans if any(overlap(span.extent, each) for each in extents)}
        self.add_facts(facts_with_ids(self._library, sorted(said)))
        self.fact_ids |= said
        self.add_statements(message.text[start:stop] for start, stop in extents)

    def add_barred_messages(self, messages: Sequence[Message]) -> None:
        """These went in another database. A fact that was also said elsewhere goes only if it is barred itself."""
        self.messages |= {each.id: each for each in messages}
        said = {span.fact for span in said_in(self._library, [each.id for each in messages])}
        spans = where_said(self._library, said)
        self.add_facts(
            facts_with_ids(self._library, sorted(said - {x.fact for x in spans if x.source not in self.messages}))
        )

    def add_facts(self, facts: Iterable[Fact]) -> None:
        """A fact goes with its earlier versions, and with facts in the same words or that compaction merged with it."""
        if not (new := [fact for fact in facts if fact.id not in self.facts]):
            return
        self.facts |= {fact.id: fact for fact in new}
        self.fact_ids |= self.facts.keys()
        contents = {version.fact.content for fact in new for version in versions(self._library, fact)}
        self.statements |= {text: Sought(text) for text in sorted(contents)}
        speakers = {fact.speaker for fact in new}
        worded = facts_worded(self._library, self.scope, map(wording_digest, contents))
        merged = [each for each in replaced_by(self._library, [fact.id for fact in new]) if each.truth == "current"]
        keepers = facts_with_ids(
            self._library, [x.superseded_by for x in new if x.superseded_by and x.truth == "current"]
        )
        self.add_facts(
            [*(each for each in worded if self.scope == OWNER or each.speaker in speakers), *merged, *keepers]
        )

    def add_statements(self, texts: Iterable[str]) -> None:
        new = [text for text in texts if text not in self.statements and is_distinctive(text)]
        self.statements |= {text: Sought(text) for text in new}
        self.add_facts(facts_worded(self._library, self.scope, map(wording_digest, new)))

    def find_cuts(self) -> None:
        """Call this once everything is added: find each place where it was said or echoed."""
        extents = defaultdict[str, list[Span]](list, {id: list(parts) for id, parts in self._parts.items() if parts})
        spans = spans_of(self._library, self.fact_ids)
        stating = {*extents, *(span.source for span in spans if span.kind == "said")}
        messages = messages_with_ids(self._library, {*extents, *(span.source for span in spans)})
        for span in (span for span in spans if span.source in messages):
            extents[span.source].append(span.extent)
        sources = [*self.messages.values(), *(messages[id] for id in sorted(stating & messages.keys()))]
        found = [each for source in sources for each in self._in_replies(source, extents.get(source.id))]
        threads = {source.thread for source in sources}
        found += [each for sought in self.statements.values() for each in self._anywhere(sought, threads)]
        for message, extent in found:
            messages[message.id] = message
            extents[message.id].append(extent)
        for id in sorted(extents.keys() - self.messages.keys()):
            self._cut(messages[id], extents[id])
        self.mentions -= {*self.messages, *self.cuts}

    def _in_replies(self, source: Message, extents: list[Span] | None) -> Iterable[tuple[Message, Span]]:
        """The sentences of the replies that name anything which only the forgotten words of a message did."""
        whole = extents is None or source.id in self.messages
        gone = source.text if whole else " ".join(source.text[start:stop] for start, stop in extents or ())
        terms = telling_terms(gone) - telling_terms("" if whole else cut_out(source.text, extents or ()))
        return (
            (reply, span) for reply in replies_to(self._library, source) for span in sentences_naming(reply.text, terms)
        )

    def _anywhere(self, sought: Sought, threads: set[str]) -> Iterable[tuple[Message, Span]]:
        """Quotations by anyone, and an assistant's echoes. Other messages that name it become `mentions`."""
        library, parts = self._library, sought.parts
        telling = (part for part in parts if words.stem(part) not in words.LIGHT_WORDS)
        rare = {x: few for x in telling if (few := holding_if_few(library, self.scope, x, _RARE)) is not None}
        likely = {each.id: each for each in messages_holding(library, self.scope, parts, (len(parts) + 1) // 2)}
        naming = {each.id: each for few in rare.values() for each in few}
        rare_terms = telling_terms(" ".join(x for x in words.keywords(sought.text) if x.startswith(tuple(rare))))
        for message in (likely | naming).values():
            found = sought.quoted_in(message.text) if message.id in likely else []
            about = sentences_naming(message.text, rare_terms)
            if message.role == "assistant":
                found += sought.echoed_in(message.text)
                others = [span.extent for span in spans_in(library, [message.id]) if span.fact not in self.fact_ids]
                personal = (x for x in about if message.thread in threads and speaks_of_user(message.text[slice(*x)]))
                found += [span for span in personal if not any(overlap(span, other) for other in others)]
            else:
                found = [span for span in found if not self._in_other_fact(message, span)]
            if about or sought.is_in(message.text):
                self.mentions.add(message.id)
            yield from ((message, span) for span in found)

    def _in_other_fact(self, message: Message, extent: Span) -> bool:
        said = said_in(self._library, [message.id])
        others = [span.fact for span in said if span.fact not in self.fact_ids and overlap(span.extent, extent)]
        return bool(facts_with_ids(self._library, others))

    def _cut(self, message: Message, extents: list[Span]) -> None:
        said = [x for x in said_in(self._library, [message.id]) if x.fact not in self.fact_ids]
        others = {fact.id: fact for fact in facts_with_ids(self._library, [span.fact for span in said])}
        rest = cut_out(message.text, extents)
        for span in (span for span in said if span.fact in others and any(overlap(span.extent, x) for x in extents)):
            self._trim(others[span.fact], rest[span.start : span.stop])
        kept = [span.extent for span in said if span.fact not in self.fact_ids]
        for start, stop in sentence_spans(message.text):
            is_stub = (
                rest[start:stop] != message.text[start:stop] and len(words.tokens(rest[start:stop])) <= _STUB_TOKENS + 1
            )
            if is_stub and not any(overlap((start, stop), each) for each in kept):
                extents.append((start, stop))
        if sentence_spans(cut_out(message.text, extents)):
            self.cuts[message.id] = message, joined(extents)
        else:
            self.messages[message.id] = message

    def _trim(self, fact: Fact, rest: str) -> None:
        """Another fact shares words with the forgotten one. It keeps its own, unless it has none or has a history."""
        if fact.revision == 1 and words.content_terms(rest):
            self.trimmed[fact.id] = fact, " ".join(rest.split()).lstrip(",;，； ")
        else:
            self.facts[fact.id] = fact
            self.fact_ids.add(fact.id)
