"""Score masking on sentences that it was not fitted to: `python -m tests.benchmarks.masking [--errors]`."""

import sys

from core.text.secrets import mask_secrets, may_hold_secret
from tests.secret_samples import is_stored, sentences, unmarked

SEEDS = range(10)
MEASURES = {
    "look-alikes masked": ("unseen-ordinary.txt", lambda line: mask_secrets(line) != line),
    "secrets stored": ("unseen-said.txt", lambda line: is_stored(line, mask_secrets(unmarked(line)))),
    "secrets that pass the strictest test": ("unseen-said.txt", lambda line: not may_hold_secret(unmarked(line))),
    "personal facts that fail the strictest test": ("facts.txt", may_hold_secret),
}


def main():
    for title, (name, is_wrong) in MEASURES.items():
        lines = [line for seed in SEEDS for line in sentences(name, seed)]
        wrong = [line for line in lines if is_wrong(line)]
        print(f"{title}: {len(wrong) / len(lines):.1%} of {len(lines) // len(SEEDS)} sentences")
        if "--errors" in sys.argv:
            for line in filter(is_wrong, sentences(name)):
                print("   ", repr(line))


if __name__ == "__main__":
    main()
