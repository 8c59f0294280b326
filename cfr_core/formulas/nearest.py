"""The measured compounds closest in composition."""

import numpy as np

from cfr_core.compiled import kernel
from cfr_core.formulas.compositions import Compositions
from cfr_core.parallel import thread_map

_CHUNK_ROWS = 2048
_BLOCK = 256


def nearest_compositions(new: Compositions, known: Compositions, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows of ``known`` and their distances: the share of atoms that would have to be replaced."""
    by_element = np.ascontiguousarray(known.element_fractions().T)
    count, fractions = min(count, len(known)), new.fractions.astype(np.float32)
    chunks = [slice(start, start + _CHUNK_ROWS) for start in range(0, max(len(new), 1), _CHUNK_ROWS)]
    found = thread_map(
        lambda rows: _most_shared(new.numbers[rows], fractions[rows], by_element, count), chunks
    )
    rows, shared = map(np.vstack, zip(*found, strict=True))
    return rows, np.maximum(1 - shared.astype(float), 0).round(6)


@kernel(fastmath={"nnan", "nsz"})
def _most_shared(
    numbers: np.ndarray, fractions: np.ndarray, by_element: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    rows, best = np.zeros((len(numbers), count), np.int64), np.full((len(numbers), count), -1, np.float32)
    shared = np.empty(by_element.shape[1], np.float32)
    for new in range(len(numbers)):
        shared[:] = 0
        for slot in range(numbers.shape[1]):
            if numbers[new, slot]:
                own, others = fractions[new, slot], by_element[numbers[new, slot] - 1]
                for known in range(len(shared)):
                    shared[known] += min(own, others[known])
        for start in range(0, len(shared), _BLOCK):
            block, bar, better = shared[start : start + _BLOCK], best[new, -1], 0
            # Most blocks hold nothing closer, and counting that vectorises.
            for known in range(len(block)):
                better += block[known] > bar
            for known in range(len(block) if better else 0):
                place = count
                while place and block[known] > best[new, place - 1]:
                    if place < count:
                        best[new, place], rows[new, place] = best[new, place - 1], rows[new, place - 1]
                    place -= 1
                if place < count:
                    best[new, place], rows[new, place] = block[known], start + known
    return rows, best
