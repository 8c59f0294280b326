"""Whether a composition can be neutral with one common oxidation state per element."""

from collections.abc import Iterable

import numpy as np

from cfr_core.compiled import kernel
from cfr_core.formulas import Compositions

# Exhaustive for any 12 elements; beyond that an unfinished search answers "no" instead of hanging.
_MAX_STEPS = 2_000_000
_TOLERANCE = 1e-10


def can_be_neutral(compositions: Compositions, states_by_element: Iterable[str]) -> np.ndarray:
    listed = [[0], *(sorted(map(int, states.split())) for states in states_by_element)]
    counts = np.array([len(states) for states in listed])
    states = np.array([states + [0] * (counts.max() - len(states)) for states in listed], float)
    return _search(compositions.numbers, compositions.fractions, states, counts)


@kernel()
def _search(numbers: np.ndarray, fractions: np.ndarray, states: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Depth-first search that drops a branch once the remaining elements cannot cancel its charge."""
    rows, width = numbers.shape
    neutral = np.zeros(rows, np.bool_)
    least, most, charge = np.zeros(width + 1), np.zeros(width + 1), np.zeros(width + 1)
    tried = np.zeros(width + 1, np.int64)
    for row in range(rows):
        neutral[row] = width == 1 or numbers[row, 1] == 0
        for slot in range(width - 1, -1, -1):
            z = numbers[row, slot]
            least[slot] = least[slot + 1] + fractions[row, slot] * states[z, 0]
            most[slot] = most[slot + 1] + fractions[row, slot] * states[z, counts[z] - 1]
        slot, steps, tried[0] = 0, 0, 0
        while slot >= 0 and steps < _MAX_STEPS and not neutral[row]:
            steps += 1
            z = numbers[row, slot]
            if tried[slot] == counts[z]:
                slot -= 1
                continue
            total = charge[slot] + fractions[row, slot] * states[z, tried[slot]]
            tried[slot] += 1
            if total + least[slot + 1] <= _TOLERANCE and total + most[slot + 1] >= -_TOLERANCE:
                slot += 1
                charge[slot], tried[slot] = total, 0
                neutral[row] = slot == width
    return neutral
