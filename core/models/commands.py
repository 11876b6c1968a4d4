"""The exact forms of words that need no judge: remember this, do not, forget that, and the plainest statements."""

import re

_POLITE = (
    r"(?>(?:(?:please|pls|plz|and|also|oh|ok|okay|btw|just|actually|hey|so|now|wait|(?:can|could|would) you)[,\s]++"
    r"|(?:请|麻烦|另外|还有|对了|顺便|帮我|给我|你要?|請|還有|對了|幫我)[，,\s]*+)*)"
)
_REMEMBER = re.compile(
    rf"(?i){_POLITE}(?:(?:remember|keep in mind|bear in mind|make a note|don'?’?t forget)"
    r"(?: (?:this|that|the following)(?: for (?:later|next time|the future))?\s*+[:：]| that\b|\s*+[:,：]"
    r"|(?= (?:i|im|i'm|my|we|our)\b))|(?:save|note) this(?: down| to memory)?\s*+:"
    r"|(?:[记記]住|[记記]一下|[记記]下来?|[记記]着|[记記]好)(?:[了啊哈哦]|这个|这一?点)?(?:[，,：:\s]|(?=我|以[后後]))"
    r"|[记記](?:住|一下)(?![了的这那它吗没])"
    r")\s*+"
)
_REMEMBER_THAT = re.compile(
    rf"(?i){_POLITE}(?:remember (?:this|that)|[记記]住(?:这个|这一?点)?|[记記]一下)[\s.!。！]*+$"
)
_OFF_RECORD = re.compile(
    rf"(?i){_POLITE}(?:(?:don'?’?t|do not|never) (?:remember|memori[sz]e) (?:any of )?(?:this|that|what i just said)"
    r"(?=\s*+(?:$|[,.:;!-]|please|pls|but\b))|(?:(?:keep )?this (?:is )?)?off the record\b"
    r"|forget (?:what i just (?:said|told you)|i (?:said|told you) that)"
    r"|(?:[别別]|不要|不用)[记記](?:住|录|下)?(?:[这這那][个個条條句段些]|[刚剛]才)"
    r"|(?:[这這那][个個条條句段些事]|[刚剛]才.{0,4}?)话?(?:[别別]|不要|不用)[记記](?![错錯混得成]))"
)
_NEXT_OFF_RECORD = re.compile(
    rf"(?i){_POLITE}(?:(?:don'?’?t|do not) (?:remember|save|store|keep) "
    rf"(?:what i(?:'?’?m| am) (?:about|going) to \w+(?: you)?"
    r"|what i say next|(?:the|my|this) next \w+)"
    r"|(?:接下[来來]|下面|下一[条句])[^，。：]{0,6}(?:[别別]|不要)[记記存]\w{0,3})\W*+$"
)
_FORGET = re.compile(
    rf"(?i){_POLITE}(?:forget (?:what|everything|all|anything) "
    rf"(?:(?:that )?i(?:'ve| have)? (?:said|told you) |you know )?"
    r"about |(?:忘掉|忘[记記]|忘了)我?(?:之前|以前)?(?:[跟和对]你)?(?:[说說]过?過?的(?:[关關][于於])?|[关關][于於]))"
    r"(?=\S)"
)
# The words around the subject of any request to forget.
_BEFORE_SUBJECT = re.compile(
    rf"(?i){_POLITE}(?:.{{0,70}}?\b(?:about|regarding|(?:have|got|anything|everything|notes?) on"
    rf"|(?:memor\w+|mentions?|record) of)\s"
    r"|.{0,30}?\b(?:forget|erase|delete|remove|wipe|drop|scrub|clear|purge|remembering)\s"
    r"(?:that |i (?:ever )?(?:said|mentioned|told you) )*"
    r"|(?:.{0,12}?(?:[关關][于於]|有[关關])|.{0,4}?(?:忘[掉记記了]|[删刪][掉除了]|清[掉除]|[记記][着住]|把))?"
    r"(?:[我你]?(?:之前|以前|上次)?(?:[跟和对]你)?(?:[说說提记記讲]|告诉你)[过過]?的)?)"
)
_AFTER_SUBJECT = re.compile(
    r"(?i)(?>(?:,? (?:please|pls|thanks|from (?:your )?(?:memory|notes))"
    r"|(?:的|那[件个些]|相关的?)(?:事[情儿]?|内容|记忆|记录|信息|那些)"
    r"|你?[都全也就]*(?:给我)?(?:从记忆里)?(?:忘|[删刪]|清)[掉除了记]+吧?"
    r"|[\s,.!?，。！？吧])+)$"
)
_NO_SUBJECT = re.compile(r"(?i)(?:it|this|that|what i just (?:said|told you)|[这那][个条句些]?|[刚剛]才.{0,4})?")
_POINTS_BACK = re.compile(
    r"(?i)\b(?:that|just (?:said|told)|last|above|previous|earlier)\b|[刚剛]|上面|上一|那[个句条段]|前面"
)
_POINTS_AHEAD = re.compile(r"(?i)\b(?:next|about to|going to|following)\b|[接]下[来來]|下面|下一")

_PLAIN = re.compile(
    r"(?i)(?:my name is|i live in|i work (?:at|as)|i(?:'?’?m| am) allergic to|i was born in|my birthday is|i prefer"
    r"|(?:i|we)(?:'ve| have| just)? moved to"
    r"|my (?:wife|husband|partner|son|daughter)(?:'s name is| is called)) [\w' ’-]{2,50}[.!]?"
    r"|i(?:'?’?m| am) (?:a )?(?:vegan|vegetarian|diabetic|coeliac|celiac)[.!]?"
    r"|我(?:现在)?(?:的名字[叫是]|叫(?![你他她了])|住在|搬到了?|的生日是|不吃(?!了))\w{1,12}[。！]?"
    r"|我(?:[对對]\w{1,10}[过過]敏|在\w{2,12}(?:工作|上班))[。！]?"
)
_QUESTION = re.compile(
    r"(?i)[?？]|\b(?:what|how|where|which|who|why|if|jk|lol|kidding)\b|[吗嗎呢哪啥]|什[么麼]|怎[么麼]"
)
_ANNOUNCES = re.compile(
    r"(?i)role.?play|pretend|imagine|suppose|\bact (?:as|like|out)|\bplay|character"
    r"|\byou(?:'re| are| be) (?:an?|the|my)\b"
    r"|translat|proofread|rewrite|grammar|correct|paste|practi[sc]e|\bmock|\bgame|story"
    r"|扮演|角色|假[装裝设設如]|[你我]演|你[是当當]|翻[译譯成]|[润潤]色|改[写寫]|语病|模[拟擬]|游戏|故事"
)


def after_remember(text: str, start: int, end: int) -> int | None:
    """Where the thing to remember begins, if this stretch opens with "remember that" or the like."""
    found = _REMEMBER.match(text, start, end)
    return found.end() if found else None


def is_remember_that(clause: str) -> bool:
    """Whether this is a bare "remember that", said after the thing itself."""
    return bool(_REMEMBER_THAT.match(clause))


def is_off_record(clause: str) -> bool:
    return bool(_OFF_RECORD.match(clause)) or is_next_off_record(clause)


def is_next_off_record(message: str) -> bool:
    return bool(_NEXT_OFF_RECORD.match(message))


def is_forget(clause: str) -> bool:
    return bool(_FORGET.match(clause))


def forget_subject(request: str) -> str:
    """What a request to forget is about. Empty if it only points at what was just said."""
    lead = _FORGET.match(request) or _BEFORE_SUBJECT.match(request)
    subject = _AFTER_SUBJECT.sub("", request[lead.end() if lead else 0 :]).strip()
    return "" if _NO_SUBJECT.fullmatch(subject) else subject


def points_back(request: str) -> bool:
    return bool(_POINTS_BACK.search(request))


def points_ahead(request: str) -> bool:
    return bool(_POINTS_AHEAD.search(request))


def is_plain_statement(message: str) -> bool:
    """Whether the whole message is one short statement of a first-person fact."""
    return bool(_PLAIN.fullmatch(message)) and not _QUESTION.search(message)


def may_announce_other_voice(text: str) -> bool:
    """Whether a turn may have set up a game or a task whose text comes later. It errs towards yes."""
    return bool(_ANNOUNCES.search(text))
