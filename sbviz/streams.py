"""Random streams for kernels (SplitMix64).

A stream is named by a seed and two counters, such as generation and offspring slot. What is drawn
for one piece of work thus never depends on which thread does it, or when.
"""

import numpy as np
from numpy.typing import NDArray

from sbviz.compiling import step

Stream = NDArray[np.uint64]
"""An array of one element, the generator's state."""

_INCREMENT = np.uint64(0x9E3779B97F4A7C15)


def new_stream() -> Stream:
    return np.zeros(1, np.uint64)


@step
def scramble(bits: np.uint64) -> np.uint64:
    """Mix 64 bits so that each depends on all."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@step
def open_stream(stream: Stream, seed: int, major: int, minor: int) -> None:
    state = scramble(np.uint64(seed) + _INCREMENT)
    stream[0] = scramble(scramble(state + np.uint64(major)) + np.uint64(minor))


@step
def uniform(stream: Stream) -> float:
    """A number from 0 up to, but never, 1."""
    stream[0] += _INCREMENT
    return float(scramble(stream[0]) >> np.uint64(11)) * 2.0**-53


@step
def below(stream: Stream, limit: int) -> int:
    """A whole number from 0 to `limit` - 1."""
    return int(uniform(stream) * limit)
