"""People's names in Chinese and English: where a text has one, and the short forms that one may take."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from core.person.relations import Related, folded, listed, relation_called
from core.text.words import LIGHT_WORDS, STOP_WORDS, commonness


class Name(NamedTuple):
    start: int
    end: int
    text: str


_LETTER = "A-Za-zÀ-ɏ"
_WORD = rf"[{_LETTER}]{{2,20}}(?:-[{_LETTER}]{{2,20}})?(?![{_LETTER}\d])"
_CAPITALISED = rf"[A-ZÀ-ÞĀ-Ž][a-zß-ɏ]{{1,20}}(?:-?[A-Z][a-z]{{1,20}})?(?![{_LETTER}\d])"
_TITLE = r"(?:Mrs?|Ms|Miss|Dr|Prof)\.? "
_LATIN_NAME = re.compile(rf"(?:{_TITLE})?{_CAPITALISED}(?: {_CAPITALISED})?|{_WORD}")
_WORDS = re.compile(rf"(?<![{_LETTER}\d]){_WORD}")
_TITLED = re.compile(rf"\b{_TITLE}{_CAPITALISED}")
_CALLED = re.compile(
    r"(?i),? (?:(?:who )?is |who['’]s )?(?:called|named) |(?:['’]?s|,(?: his| her)?) name(?: is| was|['’]s) "
    r"|[，,]? ?(?:[他她它]|的?名字|小名)?(?:名?叫做?) ?"
)
_IS = re.compile(r"(?i) is (?:now |one )?|, s?he['’]s |(?:现在)?(?:是|换成了?) ?")
# A gloss may come between: "my thambi (younger brother) Senthil".
_GLOSS = re.compile(r"(?: \([a-z ]{3,24}\)(?= [A-Z]))?")
_BESIDE = re.compile(r"[,，:：]? ?[(（]?")
_NAME_BEFORE = re.compile(rf"({_WORD})(?:, | \(| is | was |['’]s |是|，|，?就是)(?i:my |our |我的?)\Z")
_OF = re.compile("['’]s|的")
_NAME_THEN_KIN = re.compile(rf"({_CAPITALISED}) \Z")
_CHINESE_BEFORE = re.compile(r"(?:是|[，,]就?是?|（)我的?\Z")
_KIN_AFTER_NAME = frozenset({"akka", "didi", "chechi", "bhaiya", "bhabhi", "jiju", "aunty", "auntie", "uncle"})
_NOT_NAMES = re.compile(
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)days?|january|february|march|july|september|october|november|december"
    r"|christmas|easter|im|ive|id|ill|ok|btw|already|sometimes|almost|kinda|also"
)
# After "my husband is", a capital may begin a nationality or a faith.
_ADJECTIVE = re.compile(r"\w+(?:ian|ish|ese|ic|can|man|ean|ist|ch|sh|im|du|ek|ai|ni|li|ss)")
_THING = re.compile(r"\b(?:the|an?|my|his|her|their|your|this|that|some|no|new|old) \Z")
# Where a word in small letters stands as only a name does: "pip's moved", "our pip is", "saw pip and she".
_AS_A_NAME = re.compile(
    r"(?:(?:^|[.!?,] |\b(?:and|but|so|our|that|cos|because|when|now|btw|also) )([a-z]{2,9})"
    r"(?= (?:is|has|had|was|got|just|says|said|told|wants|rang|[a-z]{2,}ed)\b)|\b([a-z]{2,9})(?=['’]s\b))"
)
_SMALL_NAME = re.compile(
    r" ([a-z]{3,12})(?<!ly)(?<!ed)(?<!ing)(?=[,(]| \(|['’]s | (?:is|has|was|who|[a-z]{2,}(?:s|ed))\b)"
)
# In Chinese, a clause's subject and whom it is done with.
_AS_A_CHINESE_NAME = re.compile("(?:(?<![\u4e00-\u9fff])|[跟和给找陪])(?=([\u4e00-\u9fff]{2,3}))")
_FAMILIAR = re.compile("[老小阿](?=[\u4e00-\u9fff])")
_PET_ENDINGS = ("", "s", "y", "ie", "i", "a", "o", "u", "z")
_CHINESE_TITLES = ("老师", "阿姨", "师傅", "医生", "大夫", "教练", "经理", "主任", "总", "姐", "哥", "叔")
_WITH_TITLE = re.compile(f"[\u4e00-\u9fff](?:{'|'.join(_CHINESE_TITLES)})")
_SURNAMED = re.compile("姓(欧阳|上官|司马|诸葛|[\u4e00-\u9fff])")
_TO_PUNCTUATION = re.compile("[\u4e00-\u9fff]{2,3}(?![\u4e00-\u9fff])")
# A word that is commoner than this in Chinese text is not taken for a name.
_EVERYDAY = 2.5e-6
# Up to here, it is one if it is also used as one.
_EVERYDAY_NAME = 2e-5
_COMMON_SURNAMES = 120
_LOOSE_CHARACTERS = frozenset(
    "一三五名尔大小天有可多来同向和加发开成才时年生真本行其原全高长家女儿太学养先定如包管应常那"
)


@cache
def _given_names() -> dict[str, list[str]]:
    entries = (entry.partition(":") for line in listed("given_names.txt") for entry in line.split())
    return {name: short.split(",") if short else [] for name, _, short in entries}


@cache
def _known_short_forms() -> frozenset[str]:
    return frozenset(short for shorts in _given_names().values() for short in shorts)


@cache
def _chinese_characters() -> tuple[str, frozenset[str]]:
    surnames, given = listed("chinese_names.txt")
    return surnames, frozenset(given)


def _is_common_surname(character: str) -> bool:
    return 0 <= _chinese_characters()[0].find(character) < _COMMON_SURNAMES


def is_chinese(name: str) -> bool:
    return name[:1] > "\u3000"


def name_beside(text: str, related: Related) -> Name | None:
    """The name that is given with a relation, as in "my sister Odile", "Odile, my sister" and 我弟叫一帆."""
    if called := _CALLED.match(text, related.end):
        return _name_at(text, called.end(), announced=True)
    if text[related.start : related.end].lower() != related.word:
        return None
    if surname := _SURNAMED.match(text, related.end):
        return Name(*surname.span(1), surname[1])
    equal, beside = _IS.match(text, related.end), _BESIDE.match(text, _after_gloss(text, related))
    if equal and (name := _name_at(text, equal.end())) and not _is_adjective(name.text.lower()):
        # "My sister is Tom's wife" does not name her, and 我妈是绵阳的 says where she is from.
        return None if _OF.match(text, name.end) else name
    if beside and (name := _name_at(text, beside.end())):
        # After a comma, the name may as well begin the next clause, or the next item of a list.
        is_set_off = text[name.end : name.end + 1] in ",，.。()（）"
        return name if is_set_off or not beside[0].strip(" (（") else _name_before(text, related)
    return _name_before(text, related)


def word_beside(text: str, related: Related) -> str | None:
    """An everyday-looking word that stands where a name would, as in "my brother kwame is" and 我舅子建军."""
    if is_chinese(word := text[related.end : related.end + 2]):
        return word if len(word) == 2 and _is_chinese_name(word, _EVERYDAY_NAME) else None
    found = _SMALL_NAME.match(text, related.end) if related.relation.use != "house" else None
    return found[1] if found and _may_be_name(found[1]) else None


def _after_gloss(text: str, related: Related) -> int:
    return gloss.end() if (gloss := _GLOSS.match(text, related.end)) else related.end


def _is_adjective(word: str) -> bool:
    return word not in _given_names() and _ADJECTIVE.fullmatch(word) is not None


def _name_before(text: str, related: Related) -> Name | None:
    before = text[: related.start]
    found = _NAME_BEFORE.search(before[-40:])
    found = found or (_NAME_THEN_KIN.search(before[-40:]) if related.word in _KIN_AFTER_NAME else None)
    offset = max(0, len(before) - 40)
    # "Odile is my sister's friend" names the friend.
    if _OF.match(text, related.end):
        return None
    if found and (name := _name_at(text[: offset + found.end(1)], offset + found.start(1))):
        opens = not text[: name.start].strip() or text[: name.start].rstrip()[-1] in ".!?"
        # In "Sadly, my sister…" the capital only opens the sentence.
        is_aside = opens and text[name.end] == "," and not text[related.end :].startswith(",")
        return name if not is_aside or name.text.lower() in _given_names() else None
    if said := _CHINESE_BEFORE.search(before):
        names = (_chinese_at(text[: said.start()], start) for start in range(max(0, said.start() - 3), said.start()))
        return next((name for name in names if name and name.end == said.start()), None)
    return None


def _name_at(text: str, start: int, *, announced: bool = False) -> Name | None:
    if is_chinese(text[start:]):
        whole = _TO_PUNCTUATION.match(text, start) if announced else None
        whole = whole if whole and whole[0][0] not in STOP_WORDS else None
        return _chinese_at(text, start) or (whole and Name(*whole.span(), whole[0])) or None
    if not (found := _LATIN_NAME.match(text, start)):
        return None
    first, *rest = found[0].split(" ")
    written = first if rest and not _may_be_name(rest[-1].lower()) else found[0]
    lower = first.lower()
    is_known = lower in _given_names() or lower in _known_short_forms()
    if is_known or ((announced or (first[0].isupper() and not first.isupper())) and _may_be_name(lower)):
        return Name(start, start + len(written), written)
    return None


def _may_be_name(word: str) -> bool:
    return not (word in STOP_WORDS or word in LIGHT_WORDS or relation_called(word) or _NOT_NAMES.fullmatch(word))


def _chinese_at(text: str, start: int) -> Name | None:
    for end in (start + 3, start + 2):
        name, across = text[start:end], text[end - 1 : end + 1]
        cuts_a_word = len(across) == 2 and commonness(across) > _EVERYDAY * 4
        if end <= len(text) and _is_chinese_name(name) and not cuts_a_word:
            return Name(start, end, name)
    return None


def _is_chinese_name(name: str, everyday: float = _EVERYDAY) -> bool:
    surnames, given = _chinese_characters()
    first, rest = name[0], name[1:]
    if relation_called(name) or (relation_called(rest) and rest not in _CHINESE_TITLES):
        return False
    if first in surnames and rest in _CHINESE_TITLES:
        is_word = first in _LOOSE_CHARACTERS or (len(name) == 3 and commonness(name) > _EVERYDAY / 2)
        return not is_word and (_is_common_surname(first) or commonness(name[:2]) < _EVERYDAY)
    if len(name) == 3:
        is_word = commonness(name[:2]) > _EVERYDAY or commonness(rest) > _EVERYDAY * 8
        is_loose = name[-1] in _LOOSE_CHARACTERS or first in _LOOSE_CHARACTERS
        return first in surnames and given.issuperset(rest) and not is_word and not is_loose
    if first in "老小阿":
        if first != "阿" and _is_common_surname(rest):
            return rest not in _LOOSE_CHARACTERS and commonness(name) < _EVERYDAY * 4
        fits = rest in surnames if first == "老" else rest in given
        return fits and rest not in _LOOSE_CHARACTERS and commonness(name) < _EVERYDAY
    fits = rest in given and (first in given or first in surnames) and _LOOSE_CHARACTERS.isdisjoint(name.lstrip("一"))
    return fits and first not in "刚中" and commonness(name) < everyday


def plain_names(text: str) -> Iterator[Name]:
    """The names that are known for such with no relation beside them: common given names, "Dr Osei", 老周, 王老师."""
    titled = [Name(*found.span(), found[0]) for found in _TITLED.finditer(text)]
    yield from titled
    for found in _WORDS.finditer(text) if not _given_names().keys().isdisjoint(_WORDS.findall(text.lower())) else ():
        is_free = not any(name.start <= found.start() < name.end for name in titled)
        if found[0].lower() in _given_names() and is_free and not is_a_thing(text, found.start()):
            yield Name(*found.span(), found[0])
    for pattern in () if text.isascii() else (_FAMILIAR, _WITH_TITLE):
        for found in pattern.finditer(text):
            start, end = found.start(), max(found.end(), found.start() + 2)
            around = (text[max(0, start - 1) : start + 1], text[end - 1 : end + 1])
            is_apart = all(len(x) < 2 or commonness(x) < _EVERYDAY for x in around)
            if is_apart and _is_chinese_name(text[start:end]) and not _begins_a_word(text, start, end):
                yield Name(start, end, text[start:end])


def _begins_a_word(text: str, start: int, end: int) -> bool:
    """As 老花 does in 老花眼, and 小海 in 小海豚."""
    return (
        end < len(text)
        and any(commonness(text[first : end + 1]) for first in (start, start + 1))
        and text[end] not in STOP_WORDS
    )


def is_a_thing(text: str, start: int) -> bool:
    """Whether the word at `start` follows an article, as in "the bill"."""
    return text[start].islower() and _THING.search(text[max(0, start - 8) : start].lower()) is not None


def words_used_as_names(text: str) -> frozenset[str]:
    """The words that are written, or stand in the sentence, as a name would."""
    lower = folded(text)
    capitals = (each[0].lower() for each in _WORDS.finditer(text) if each[0].istitle() and each.start())
    placed = (each[each.lastindex or 0] for each in _AS_A_NAME.finditer(lower) if not _is_things(lower, each))
    openings = () if text.isascii() else _AS_A_CHINESE_NAME.findall(text)
    chinese = (each[:end] for each in openings if commonness(each[:2]) < _EVERYDAY_NAME for end in (2, 3))
    return frozenset(word for word in (*capitals, *placed, *chinese) if _may_be_name(word))


def _is_things(text: str, found: re.Match[str]) -> bool:
    return is_a_thing(text, found.start(found.lastindex or 0))


def parts_of(name: str) -> set[str]:
    """The ways of writing a name that need no guess: the whole, and the given name or the name without its title."""
    lower = folded(name)
    if is_chinese(name):
        return {name, name[1:]} if len(name) == 3 and name[1:] not in _CHINESE_TITLES else {name}
    words = lower.split(" ")
    return {lower, words[-1] if _TITLED.match(name) else words[0]}


def is_only_a_name(form: str) -> bool:
    """Whether a short form means its bearer wherever it stands. Any other must first be seen used as a name."""
    return is_chinese(form) and commonness(form) < _EVERYDAY * 4


@lru_cache(maxsize=2048)
def short_forms(name: str) -> set[str]:
    """The nicknames that a name may have: Cathy or Kit for Catherine, and 小燕 or 燕子 for 王晓燕."""
    forms = _chinese_short_forms(name) if is_chinese(name) else _latin_short_forms(name)
    return {form for form in forms if not relation_called(form)} - {folded(name)}


def _chinese_short_forms(name: str) -> set[str]:
    if surname := name[0] if len(name) == 1 or name[1:] in _CHINESE_TITLES else name[1:] if name[0] == "老" else "":
        return {f"老{surname}", f"小{surname}", *(surname + title for title in _CHINESE_TITLES)}
    forms = (form.format(name[-1]) for form in ("小{}", "阿{}", "{0}{0}", "{}子", "{}儿", "{}仔"))
    return {form for form in forms if commonness(form) < _EVERYDAY_NAME}


def _latin_short_forms(name: str) -> set[str]:
    first = "" if _TITLED.match(name) else folded(name).split(" ")[0]
    stems = {first[:length] for length in range(3, len(first) - 1)}
    stems |= {first[0] + first[at : at + 2] for at in range(2, len(first) - 2) if first[at] in "aeiou"}
    stems |= {f"{stem[:-1]}z" for stem in stems if stem[-1] in "rs"}
    made = {stem + end for stem in stems for end in (*_PET_ENDINGS, *(stem[-1] + end for end in ("y", "ie", "a")))}
    made |= {first[at:] for at in range(2, len(first) - 3)} | {first[:at] * 2 for at in (2, 3) if first[at:]}
    # Eric is not short for Erica.
    made = {form for form in made if form not in _given_names() and _may_be_name(form)}
    return made | {*_given_names().get(first, ())}
