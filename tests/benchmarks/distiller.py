"""Score the distiller on the held-back third, and time it: `python -m tests.benchmarks.distiller`."""

from core.models.model import Model
from tests.benchmarks.corpus import Corpus
from tests.benchmarks.measuring import cpu_seconds, scratch_memory
from tests.core.distil import labelled

SAVES, BULK = 10, 10_000


def score(call):
    for language in ("en", "zh", "*"):
        messages = labelled.messages(True, language)
        facts, junk = labelled.shares_kept(call.library, messages)
        print(f"  {language:2} {len(messages)} messages: keeps {facts:.1%} of facts and {junk:.1%} of junk")
    for label in ("compatible", "changed"):
        outcomes = labelled.say_pairs(call, label, held_back=True)
        print(f"  {len(outcomes)} {label} pairs: {sum(each[2] for each in outcomes) / len(outcomes):.1%} superseded")
    for name, query in (("both facts' words", " ".join), ("the older fact's words", lambda pair: pair[0])):
        firsts = [call("search", scope=scope, query=query(pair))["results"][:1] for scope, pair, _ in outcomes]
        newer = sum(result["message_id"] == "m2" for first in firsts for result in first)
        print(f"  a search for {name} finds the newer first in {newer / len(outcomes):.1%}")


def time_saves(call):
    corpus, encoder = Corpus(0), call.library.part(Model).encoder

    def invented(count):
        return [corpus.text() for _ in range(count)]

    def save(texts):
        """Recording is counted too, as it sets off the save."""
        return cpu_seconds(call.say, *texts) + cpu_seconds(call, "save")

    save(invented(200))
    if encoder:
        saving = sum(save(invented(20)) for _ in range(SAVES))
        encoding = sum(cpu_seconds(encoder.encode, invented(20)) for _ in range(SAVES))
        print(f"  a save of 20 messages takes {saving / encoding:.2f} times the CPU time of encoding them")
    for stage in ("first", "second"):
        print(f"  {stage} {BULK} messages: {BULK / save(invented(BULK)):.0f} saved a CPU second")


if __name__ == "__main__":
    for semantic in (False, True):
        print("with the encoder" if semantic else "without the encoder")
        for measure in (score, time_saves):
            with scratch_memory(semantic) as calls:
                measure(calls)
