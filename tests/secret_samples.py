"""Sentences with and without a secret. Every value is made up when they are read, so no key is kept in a file."""

import random
import re
import string

from tests.support import DATA

ALPHABETS = {
    "any": string.ascii_letters + string.digits,
    "hex": "0123456789abcdef",
    "digits": string.digits,
    "lower": string.ascii_lowercase,
    "upper": string.ascii_uppercase + "234567",
}
WORDS = "sunflower swordfish marmalade pineapple butterfly liverpool snowball dragonfruit biscuits tangerine".split()
NAMES = "tiger maple otter wang zhangwei lucky winter coffee admin bella qwerty dragon".split()


def made_up(kind, chance):
    """The value for `{kind}`: an alphabet and a length, or the name of a kind of secret."""
    name, number = chance.choice(NAMES), str(chance.choice([chance.randrange(10, 1000), chance.randrange(1960, 2030)]))
    sign = chance.choice("!@#$%&*")
    match kind.split():
        case [alphabet, length] if alphabet in ALPHABETS:
            return "".join(chance.choices(ALPHABETS[alphabet], k=int(length)))
        case ["word"]:
            return chance.choice(WORDS)
        case ["weak"]:
            return chance.choice([name, name.title()]) + number
        case ["password"]:
            scrambled = f"{made_up('any 5', chance)}{number[0]}{sign}{made_up('any 5', chance)}"
            return chance.choice([name.title() + sign + number, name.title() + number + sign, scrambled])
        case ["card", *spaced]:
            digits = with_luhn_digit(chance.choice(["41", "45", "52", "55"]) + made_up("digits 13", chance))
            return " ".join(re.findall("....", digits)) if spaced else digits
        case ["unionpay"]:
            return with_luhn_digit("6222" + made_up("digits 14", chance))
        case ["resident"]:
            digits = f"110105{chance.randrange(1950, 2010)}0{chance.randrange(1, 10)}1{made_up('digits 4', chance)}"
            return digits + "10X98765432"[sum(int(each) * 2 ** (17 - at) for at, each in enumerate(digits)) % 11]
    return f"{{{kind}}}"


def with_luhn_digit(digits):
    doubled = "".join(str(int(each) * (2 - at % 2)) for at, each in enumerate(reversed(digits)))
    return digits + str(-sum(map(int, doubled)) % 10)


def sentences(name, seed=0):
    """Each line of a file in tests/data/secrets, filled in. A line marks its secret as ⟦this⟧."""
    chance = random.Random(seed)
    text = (DATA / "secrets" / name).read_text(encoding="utf-8")
    text = re.sub(r"\{([a-z]+(?: \w+)?)\}", lambda found: made_up(found[1], chance), text)
    return [line.replace("\\n", "\n").replace("\\t", "\t") for line in text.splitlines()]


def unmarked(line):
    return re.sub("[⟦⟧]", "", line)


def is_stored(line, masked):
    """Whether five characters in a row of a line's secret, or all of a shorter one, are still there."""
    secret, rest = re.search("⟦(.+?)⟧", line, re.DOTALL)[1], re.sub("⟦.+?⟧", "", line, flags=re.DOTALL)
    parts = (secret[at : at + 5] for at in range(max(1, len(secret) - 4)))
    return any(part in masked and part not in rest + "[secret]" for part in parts)
