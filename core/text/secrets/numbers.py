"""Payment card numbers and national id numbers: known by their check digit, or by a label and their shape."""

import re
from collections.abc import Iterator

from core.text.secrets import Span

_LABEL_REACH = 40
_NUMBER = re.compile(
    r"""(?<![A-Za-z0-9_./=+-])
    (?: [A-Z]{2}[ ]?\d\d[ ]\d\d[ ]\d\d[ ]?[A-D] | \d{3}\.\d{3}\.\d{3}-\d\d | [A-Z]{1,2}\d{6}\([\dA]\)
      | [A-Z]{0,5}\d{3,19}+(?:([ -])\d{2,8}+(?:\1\d{3,8}+){0,3}|\d*+)[A-Zx]?
    ) (?![A-Za-z0-9_]|[./-]\d)""",
    re.VERBOSE | re.ASCII,
)
_CARD = re.compile(r"4\d{15}|(?:5[1-5]|2[2-7]|35)\d{14}|3[47]\d{13}|(?:6011|65\d\d)\d{12}|62\d{14}(?:\d{3})?")
_CARD_GROUPS = re.compile(r"\d+|\d{4}(?:[ -]\d{4}){3}(?:[ -]\d{3})?|\d{4}[ -]\d{6}[ -]\d{5}")
_RESIDENT_ID = re.compile(r"[1-8]\d{5}(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])\d{3}[\dXx]")
_CARD_LABEL = re.compile(r"(?i)\b(?:card|visa|mastercard|amex|cc)(?:\b|_?n)|卡号|[行用蓄记资]卡")
_ID_LABEL = re.compile(
    r"""(?: \b(?:ssn|social[ ](?:security|insurance)|my[ ]social|national[ _](?:id|insurance|identity)|ni(?=[ ]n)|nino
            |nric|hkid|aadhaa?r|cpf|dni|(?-i:SIN|PAN)|passport|id[ _]?card|tax[ ]id|driver'?s[ ]licen[cs]e)
          (?:[ _]?(?:number|num|no\b\.?|card|\#))* (?:[ ](?:for|of)(?:[ ]\w+){1,3})? (?:[ ](?:is|was|es)|['’]s)?
      | (?:身份[证證]|护照|護照|社保卡?|社会保障|证件|通行证|台胞证|驾驶证)(?:号码?|號碼?)?[是为為]?
    ) [\s:：=|"'*(（]{0,6}\Z""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
# One long number in ten passes a card's check by chance.
_OTHER_LABEL = re.compile(
    r"(?i)(?:order|tracking|parcel|invoice|serial|imei|ref|booking|transaction|timestamp|ticket|part|sku|phone|id\b"
    r"|单号|订单|流水|编号)\D*\Z"
)


def find(text: str) -> Iterator[Span]:
    if not re.search(r"[0-9][0-9][0-9 ][0-9 .-]", text):
        return
    for found in _NUMBER.finditer(text):
        number = re.sub(r"[ .-]", "", found[0])
        before = text[max(0, found.start() - _LABEL_REACH) : found.start()]
        is_id = _ID_LABEL.search(before) or is_resident_id(number) or _is_social_security(found[0], before)
        if len(number) >= 8 and (is_id or _is_card(found[0], before)):
            if not re.fullmatch(r"\d{4}-\d\d-\d\d|\d{4}-\d{4}", found[0]):
                yield found.span()
        elif len(number) > 16 and _is_card(card := found[0][:19], before):
            # The expiry date or the security code follows.
            yield found.start(), found.start() + len(card)


def is_resident_id(number: str) -> bool:
    """China's 18 characters, with a date of birth and an ISO 7064 check character."""
    if not _RESIDENT_ID.fullmatch(number):
        return False
    return sum((10 if each in "Xx" else int(each)) << place for place, each in enumerate(reversed(number))) % 11 == 1


def passes_luhn(digits: str) -> bool:
    return sum(sum(divmod(int(each) << place % 2, 10)) for place, each in enumerate(reversed(digits))) % 10 == 0


def _is_social_security(written: str, before: str) -> bool:
    """It has no check digit, but little else is written in these three groups."""
    return bool(re.fullmatch(r"[0-8]\d\d-\d\d-\d{4}", written)) and not _OTHER_LABEL.search(before)


def _is_card(written: str, before: str) -> bool:
    digits = re.sub("[ -]", "", written)
    if not (_CARD_GROUPS.fullmatch(written) and _CARD.fullmatch(digits)) or _OTHER_LABEL.search(before):
        return False
    return passes_luhn(digits) or bool(_CARD_LABEL.search(before))
