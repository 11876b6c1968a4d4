"""Take from a vector what all of the encoder's vectors have in common, so that what is left tells texts apart."""

import json
from functools import cache

import numpy as np
from numpy.typing import NDArray

from core.text.words import listed


def centred(vector: NDArray[np.float32]) -> NDArray[np.float32]:
    """A unit vector."""
    rest = vector - _centre()
    return rest / np.linalg.norm(rest)


@cache
def _centre() -> NDArray[np.float32]:
    """The mean vector of everyday sentences in both languages. Stored vectors are of no use after it changes."""
    return np.array(json.loads(listed("centre.json")), np.float32)
