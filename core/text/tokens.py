"""How much of a model's context a text takes, without that model's tokenizer."""


def count_tokens(text: str) -> int:
    """Estimate on the high side: a token for every three ASCII characters and a half, and for every other character."""
    ascii_characters = len(text.encode("ascii", "ignore"))
    return (ascii_characters * 2 + 6) // 7 + len(text) - ascii_characters
