"""The sentences that a person wrote in a message, without the code, logs and other people's text pasted into it."""

import re
from collections.abc import Iterator

from core.distil.lexicon import HAN

# In a long paste, a person's own words come first or last. The journal still holds and finds the rest.
_HEAD, _TAIL = 12_000, 3_000
LONGEST_SENTENCE = 600

QUOTATION = re.compile(r'"[^"\n]{1,600}"|“[^“”\n]{1,600}”|「[^「」\n]{1,600}」|(?<!\w)\'[^\'\n]{12,600}\'(?!\w)')
_UNBROKEN = (
    rf"{QUOTATION.pattern}|`[^`\n]{{1,300}}`|\b(?i:mrs?|ms|dr|st|prof|vs|e\.g|i\.e|incl|approx|[ap]\.m)\.|\b[A-Z]\."
)
_ENDING = re.compile(rf"{_UNBROKEN}|(?P<end>[。！？]++|[.!?…]++(?=\s|$)|[!?]++(?=[{HAN}]))")
_FENCE = re.compile(r"\s*+(?:```|~~~)")
_BULLET = re.compile(r"\A\s*+(?:[-*•·]\s++(?:\[[ x]\] )?|\d{1,2}(?:[.)]\s++|、))")
_MACHINE_LINE = re.compile(
    r"""\s*+(?:[>$#{}<|]|//|/\*|@@|\+\+\+|---|\[[^\]]{0,40}(?:\d\d:\d\d|\d{4}-\d\d|INFO|WARN|ERROR|DEBUG)
      |\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:\d\d:\d\d|(?:[A-Z][a-z]{2}\ +\d+\ )?\d\d:\d\d:\d\d
      |(?:INFO|WARN|WARNING|ERROR|DEBUG|FATAL|TRACE|FAILED|PASSED|SELECT|INSERT|UPDATE|CREATE|DELETE|GET|POST)\b
      |(?i:error|warning|fatal|panic|错误|警告)(?:\[\w+\])?[:：]|[\w.]{0,80}(?:Error|Exception|Warning)(?::|$)
          |Traceback\ \(
      |File\ "|at\ [\w.$<>]++\ ?\(|npm\ (?:ERR|WARN)|(?:def|class|function|func|fn)\ \w++\ ?[(:{]|
          (?:const|let|var)\ \w++\ ?=
      |import\ [\w.]++$|from\ [\w.]++\ import\ |[\w.\[\]]++\ ?[+:]?=\ |[\w.]++\(.*\);?$|"[\w-]++":|https?://\S++$)""",
    re.VERBOSE,
)
_ATTACHMENT = re.compile(
    r"(?i)\[(?:photo|image|picture|video|audio|sticker|file|attachment|图片|视频|语音|文件)\b[^\]]{0,300}\]"
)
_CODE_ENDINGS = ("{", "}", ");", "];")
# What follows such a lead-in is material to work on, whoever "I" is in it.
_HANDS_OVER = re.compile(
    r"(?i)(?:\b(?:translate|summari[sz]e|proofread|rewrite|rephrase|reword|polish|paraphrase|grammar|begins|example"
    r"|wrote|writes|(?:reply|respond) to|(?:this|the following|an?|the|his|her|their) (?:e-?mail|article|text|message"
    r"|letter|post|review|passage|paragraph|essay|story|sentence|transcript|log|output|tweet|quote|draft))\b"
    r"|翻译|译成|润色|改写|总结一下|总结这|概括|校对|开头是|例句|写道|原文|转发|这[段封篇句]|下面的"
    r"|以下[内文是])[^:：\n。]{0,50}(?:[:：](?!\d|//))"
)


def own_sentences(text: str) -> list[str]:
    if len(text) > _HEAD + _TAIL:
        head, tail = text[:_HEAD], text[-_TAIL:]
        fenced = text.count("```", 0, -_TAIL) % 2 != head.count("```") % 2
        text = head + ("\n```\n" if fenced else "\n") + re.split(r"[\n。]|\. ", tail, maxsplit=1)[-1]
    return [sentence for line in _prose_lines(text) for sentence in _split(line)]


def _prose_lines(text: str) -> Iterator[str]:
    fenced = False
    for line in _before_material(text).splitlines():
        if _FENCE.match(line):
            fenced ^= line.count("```") != 2
        elif not fenced:
            prose = _ATTACHMENT.sub("", _BULLET.sub("", line)).replace("**", "").strip()
            if prose and not _MACHINE_LINE.match(prose[:LONGEST_SENTENCE]) and not prose.endswith(_CODE_ENDINGS):
                yield prose


def _before_material(text: str) -> str:
    lead_in = _HANDS_OVER.search(text) if ":" in text or "：" in text else None
    return (
        text[: lead_in.end()] if lead_in and not re.search("(?i)remember|记住|记一?下", text[: lead_in.end()]) else text
    )


def _split(line: str) -> Iterator[str]:
    start = 0
    for end in [*(found.end() for found in _ENDING.finditer(line) if found["end"]), len(line)]:
        if sentence := line[start:end].strip():
            yield sentence
        start = end
