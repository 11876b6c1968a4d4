"""Text between `<private>` and `</private>` is never stored."""

import re

from core.text.sentences import fence_spans

PRIVATE = "[private]"
# A tag in backticks is being talked about. One that is never closed covers the rest.
_MARKED = re.compile(r"(?is)(?<!`)(?:<private>.*?(?:</private>|\Z)|<私密>.*?(?:</私密>|\Z))")


def without_private(text: str) -> str:
    """Put a sign in the place of each private stretch. In a code fence, only a tag that is closed counts."""

    def replace(found: re.Match[str]) -> str:
        is_open = not found[0].lower().endswith(("</private>", "</私密>"))
        is_code = is_open and any(start <= found.start() < stop for start, stop in fence_spans(text))
        return found[0] if is_code else PRIVATE

    return _MARKED.sub(replace, text) if "<" in text else text
