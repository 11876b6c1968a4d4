"""What a sentence does: it states, asks, supposes, orders, or asks to be remembered."""

import re
from itertools import groupby

from core.distil.lexicon import HAN, cues_in
from core.distil.sentences import QUOTATION

_OPENERS = (
    r"(?:(?:ok(?:ay)?|so|and|but|also|oh|hey|hi|now|then|well|btw|just|please|pls|plz|actually|hmm)\b[, ]*+){0,4}"
)
_QUESTION = re.compile(
    rf"""(?ix)[?？][\s!！)]*+$
    |^{_OPENERS}(?:(?:what|whats|who|whos|why|how|hows|where|wheres|which)\b(?!\ (?:i|we|fixed|worked|helped|works)\b)
        |when(?:'s|\ (?:is|are|was|do|does|did|will|should|can))\b|any(?:one|body|\ idea|\ tips|\ chance)
        |(?:is|are|was|were|does|did|can|could|would|will|should|shall|am|do(?!\ the|\ it|\ th)|have(?=\ [yiw]))
          \ (?:i|you|u|we|it|there|this|that|my|our|the|he|she|they)\b)
    |(?:吗|(?<![着在])呢|(?<![那这什多要])么|[对是行好]不|了没有?|咋样|怎样|如何)[。\s]*+$
    |(?<![没不])(?:为什么|为啥|什么|(?<!不)怎么|啥|哪[里儿个些家种天]?|多少|多久|几[点号岁]|(?<!知道)谁|咋)
        (?!.{{0,4}}[都也])
    |是不是|能不能|可不可以|有没有|要不要|会不会|对不对|行不行|好不好|是否|请问"""
)
_SUPPOSITION = re.compile(
    rf"""(?ix)^{_OPENERS}(?:what\ if|suppose|supposing|imagine|pretend|assume|assuming|hypothetically|let'?s
        \ (?:say|pretend|imagine|assume)
        |say\ (?:i|we|you)\b|i\ wish|if\ only|in\ theory|for\ example|for\ instance|act\ as|role-?play|you\ are\ an?\ )
    |\bif\ (?:i|we)\b.{{0,120}}(?:\b(?:would|could|might)|'d)\b|(?:\bwould|'d)\b.{{0,120}}\bif\ (?:i|we)
        \ (?:were|had|could|\w+ed)\b
    |^那?(?:假如|假设|假定|假装|假使|想象|设想|比方说|比如说|打个比方|万一|真希望|扮演|我?要是|如果我)"""
)
_ORDER = re.compile(
    rf"""(?ix)^{_OPENERS}(?:add|book|build|calculate|call(?!\ me)|cancel|carry\ on|change|check|commit|compare|convert
        |create|debug|delete|deploy|describe|draft|edit|explain|extract|find|fix|generate|give|grep|help|ignore
        |implement|install|kill|list|look|make|merge|move|navigate|open|order|plan|play|print|pull|push|put|read
        |recommend|refactor|remove|rename|revert|review|rewrite|run|search|send|set|show|skip|sort|suggest
        |summari[sz]e|tell|text|translate|try|turn|undo|update|wrap|write)\ (?!is\b|was\b|of\b)
    |^(?:请|麻烦)?你?(?:帮我|帮忙|给我|替我|推荐|查一?下|查查|搜|写[一个封首篇]|翻译|解释|总结一|看一?下|看看
        |列[出一个]|生成|打开|告诉|把|删掉|导航|加个|来个|给.{1, 8}[起取想编].{0, 2}[个句条])"""
)
_CLAUSE_BREAK = re.compile(
    rf"(?i)([,;](?!\d) ?|[，；]| [-–—] |—|(?<=[{HAN}]) (?=[{HAN}])| (?:so|but|and)"
    r"(?= (?:what|how|can|could|which|where|is|do|please)\b)"
    r"| (?:because|since|cause|as)(?= (?:i|i'm|im|my|we|our)\b)| (?=(?:can|could) (?:you|u)\b))"
)
_LEAD_IN = re.compile(r"(?i)^(?:since|as|because|given that|seeing as) (?=i\b|i'm|im\b|my|we|our)|^(?:因为|由于|既然)")
_PERSONAL = re.compile(r"(?i)\b(?:i|im|my|we|our|he|she)\b|^as an? |[我俺咱他她]|^作为")
_POLITE = re.compile(
    r"(?i)\b(?:can|could|would|will) (?:you|u)\b|能不能|可不可以|可以|能.{0,20}吗|能否|好吗|行吗|好不好"
)
_REMEMBER = re.compile(
    rf"""(?ix)(?:^|(?<=[,;:，；：—]))\ ?{_OPENERS}
        (?:(?:can|could|will|would)\ you\ (?:please\ )?|i\ (?:want|need|'d\ like)\ you\ to\ |always\ )?
      (?:remember(?!\ (?:when|how|what|where|who|why|me\b|the\ time))|memori[sz]e|(?:don'?t|do\ not|never)\ forget|
          (?:keep|bear)\ in\ mind
        |make\ a\ note(?:\ of)?|note\ (?:down|that|this)|take\ note|note(?=:)|for\ future\ reference|(?:save|add)
            \ (?:this\ )?to\ (?:your\ )?memory)
      \b(?:\ (?:that|this)(?=\ ?[:,.!]|$|\ please)|\ that\b|\ to\b)?(?:\ please\b)?[\s:,.!—-]*+
    |(?:^|(?<=[,;:，；：\ ]))(?:对了|另外|还有)?(?:请|麻烦)?你?(?:一定|千万|务必)?要?(?:帮我|给我|替我)?
      (?:记住(?![了没])|记一下|记下来?(?!了)|记着|记好了?|牢记|记录一下|别忘了|不要忘[了记])
          (?:这一?[点个条]|一件事)?[哦啊哈呀]?[\s:：,，。！!]*+"""
)


def remembered(sentence: str) -> str | None:
    """What the sentence asks to have remembered, if it does; empty when that stands in another sentence."""
    found = _REMEMBER.search(_unquoted(sentence))
    if not found or (sentence.endswith(("?", "？", "吗")) and not _POLITE.search(sentence)):
        return None
    before, after = sentence[: found.start()].rstrip(" ,;:，；：—"), sentence[found.end() :].rstrip("?？")
    return after if len(after) > 2 else before


def statements(sentence: str) -> list[str]:
    """What in a sentence may state something: all of it, or what is said in passing in a question or an order."""
    bare = _unquoted(sentence)
    if _SUPPOSITION.search(bare):
        return [sentence] if bare.startswith("如果") and _sets_a_rule(bare, is_question(bare)) else []
    pieces, position = [], 0
    for number, piece in enumerate(_CLAUSE_BREAK.split(bare)):
        if number % 2 == 0 and piece.strip():
            pieces.append((position, position + len(piece), _mood(piece.strip())))
        position += len(piece)
    moods = {mood for _, _, mood in pieces}
    if moods <= {"states"} or _sets_a_rule(bare, asks="asks" in moods):
        return [sentence]
    runs = (list(run) for mood, run in groupby(pieces, key=lambda piece: piece[2]) if mood == "states")
    asides = [_LEAD_IN.sub("", sentence[run[0][0] : run[-1][1]].strip()) for run in runs]
    return [aside for aside in asides if "asks" in moods or _PERSONAL.search(aside)] or (
        [] if "asks" in moods else [sentence]
    )


def is_order(sentence: str) -> bool:
    return bool(_ORDER.search(sentence))


def is_question(sentence: str) -> bool:
    return bool(_QUESTION.search(sentence))


def _mood(clause: str) -> str:
    return "asks" if is_question(clause) else "orders" if is_order(clause) else "states"


def _sets_a_rule(sentence: str, asks: bool) -> bool:
    """Some requests outlast their reply: could you always answer in French, can you remind me on Friday."""
    lasting = "standing" in cues_in(sentence) or re.search("(?i)remind me (?:to|on|at)|提醒我", sentence)
    return bool(lasting and (not asks or _POLITE.search(sentence)))


def _unquoted(sentence: str) -> str:
    """Blank out quotations, keeping every position."""
    return QUOTATION.sub(lambda found: "_" * len(found[0]), sentence)
