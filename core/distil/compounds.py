"""Part a sentence that holds several facts, so that a change to one does not outdate the others."""

import re

from core.distil.claims import claim_of
from core.distil.sentences import QUOTATION

_JOINT = re.compile(r"(?i)(,? and |[,;] |[，；,](?=[^\x00-\x7f]))")
_SUBJECT = re.compile(r"(?i)(?:i|we)(?= )|我们?")
_OWN_SUBJECT = re.compile(r"(?i)(?:i|im|we|my|our)\b|我")
_BARE_VERB = re.compile(r"(?i)(?:live|work|study|have|drive|use|like|love)\b|住|在|今年|养|喜欢|现在[住在]|目前[住在]")
_SHORTEST = 9


def separate_facts(statement: str) -> list[str]:
    """ "I live in Leeds and work at Arup" is two facts. A sentence that tells of one change stays whole."""
    first, *rest = _JOINT.split(statement)
    if not rest or QUOTATION.search(statement):
        return [statement]
    claim = claim_of(statement)
    if not (claim.slots or claim.whole.tags & {"single", "tool"}) or claim.whole.tags & {"switch", "ending", "former"}:
        return [statement]
    parts, subject = [first], _SUBJECT.match(first)
    for joint, clause in zip(rest[::2], rest[1::2], strict=True):
        stands = len(clause.encode()) >= _SHORTEST and claim_of(parts[-1]).whole.affirmed
        if stands and _OWN_SUBJECT.match(clause) and _OWN_SUBJECT.search(parts[-1]):
            parts.append(clause)
        elif stands and subject and _BARE_VERB.match(clause) and _SUBJECT.match(parts[-1]):
            parts.append(f"{subject[0]}{' ' if subject[0].isascii() else ''}{clause}")
        else:
            parts[-1] += joint + clause
    return parts
