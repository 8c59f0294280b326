"""What a model's training rows cover, and in chemical words how a new row is unlike them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cfr_core.descriptors import describe_compositions, describe_feature
from cfr_core.evaluation.support import gravest, is_outside
from cfr_core.formulas import SYMBOLS, Compositions
from cfr_core.formulas.families import Family, families_of
from cfr_core.formulas.nearest import nearest_compositions
from cfr_core.regressors.samples import Samples

LIKE_TRAINING = "like the training data"
_USUAL_SHARE = 0.98
_SAMPLE_ROWS = 1000
# Shares of atoms. Within _CLOSE of a known compound, its family and elements vouch for a new one.
_CLOSE, _MAJOR, _PRESENT = 0.05, 0.15, 0.02
# Shares of a training range by which a row may pass its ends.
_COLUMN_SLACK, _DESCRIPTOR_SLACK = 1e-9, 0.25
_CATCH_ALLS = {Family.ELEMENT, Family.TRANSITION_ALLOY, Family.INTERMETALLIC}


@dataclass(frozen=True)
class Domain:
    """``where`` names the ``samples`` in a reason, as in "no Fe–As compound in your table".

    ``families`` are those that count as seen, if not simply the samples' own.
    """

    samples: Samples
    where: str = "the training data"
    families: frozenset[Family] | None = None

    def support(self, rows: Samples) -> np.ndarray:
        """For each row, the most serious way in which it is unlike the samples, or ``LIKE_TRAINING``."""
        closest, distances = (found[:, 0] for found in self.nearest(rows, 1))
        is_far = distances > self._usual_distance + 1e-6
        outside = self._outside(self.samples.names, rows.columns, self.samples.columns, _COLUMN_SLACK)
        if (new := rows.compositions) is None or self.samples.compositions is None:
            return gravest(outside | {f"far from {self.where}": is_far}, LIKE_TRAINING)
        is_apart = distances > _CLOSE
        percents = np.where(is_far & is_apart, np.rint(100 * distances), 0).astype(int)
        far = {f"nearest sample is {away}% of atoms away": percents == away for away in set(percents) - {0}}
        physical = describe_compositions(new, "physical")
        labels = tuple(describe_feature(name).label.split(" (")[0] for name in physical)
        beyond = self._outside(labels, physical.to_numpy(), self._physical_range, _DESCRIPTOR_SLACK)
        unvouched = is_apart | ~self._in_seen_family[closest]
        doubts = self._unseen_elements(new) | _only(unvouched, self._unseen_families(new)) | outside
        pairs = _only(is_apart, self._unseen_pairs(new))
        return gravest(doubts | far | pairs | _only(is_apart, beyond), LIKE_TRAINING)

    def nearest(self, rows: Samples, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The closest samples and their distances: in share of atoms, else in range-scaled columns."""
        known = self.samples
        if known.compositions is not None and rows.compositions is not None:
            return nearest_compositions(rows.compositions, known.compositions, count)
        from sklearn.neighbors import NearestNeighbors

        search = NearestNeighbors(n_neighbors=min(count, len(known))).fit(known.scaled(known.columns))
        distances, found = search.kneighbors(known.scaled(rows.columns))
        return found, distances

    def unseen_chemistry(self, new: Compositions) -> dict[str, np.ndarray]:
        """The doubts that need no distances: by reason, the rows of an unseen element, family or pair."""
        return self._unseen_elements(new) | self._unseen_families(new) | self._unseen_pairs(new)

    def _unseen_elements(self, new: Compositions) -> dict[str, np.ndarray]:
        unseen = np.setdiff1d(new.numbers, self._elements)[::-1]
        return {f"no {SYMBOLS[z]} in {self.where}": (new.numbers == z).any(axis=1) for z in unseen}

    def _unseen_families(self, new: Compositions) -> dict[str, np.ndarray]:
        families = families_of(new)
        unseen = set(families) - self._families
        return {f"no {family} in {self.where}": families == family for family in unseen}

    def _unseen_pairs(self, new: Compositions) -> dict[str, np.ndarray]:
        """By each row's heaviest two main elements that no sample holds together."""
        main = np.argsort(-new.fractions, axis=1, kind="stable")[:, : int(1 / _MAJOR)]
        numbers = np.take_along_axis(np.where(new.fractions >= _MAJOR, new.numbers, 0), main, axis=1)
        heavy, light = numbers[:, None, :], numbers[:, :, None]
        unseen = ~self._together[heavy, light] & (light < heavy)
        codes = np.where(unseen, heavy * len(SYMBOLS) + light, 0).max(axis=(1, 2))
        pairs = {code: divmod(code, len(SYMBOLS)) for code in set(codes.tolist()) - {0}}
        return {
            f"no {SYMBOLS[a]}–{SYMBOLS[b]} compound in {self.where}": codes == code
            for code, (a, b) in pairs.items()
        }

    @staticmethod
    def _outside(
        names: tuple[str, ...], values: np.ndarray, seen: np.ndarray, slack: float
    ) -> dict[str, np.ndarray]:
        margin = slack * np.ptp(seen, axis=0)
        outside = is_outside(values, seen.min(axis=0) - margin, seen.max(axis=0) + margin)
        return {f"{name} outside the training range": outside[:, at] for at, name in enumerate(names)}

    @property
    def _compositions(self) -> Compositions:
        assert self.samples.compositions is not None
        return self.samples.compositions

    @cached_property
    def _elements(self) -> np.ndarray:
        return np.union1d(self._compositions.numbers, [0])

    @cached_property
    def _own_families(self) -> np.ndarray:
        return families_of(self._compositions)

    @cached_property
    def _in_seen_family(self) -> np.ndarray:
        return np.array([family in self._families for family in self._own_families])

    @cached_property
    def _families(self) -> frozenset[Family]:
        return (self.families or frozenset(self._own_families)) | _CATCH_ALLS

    @cached_property
    def _physical_range(self) -> np.ndarray:
        return describe_compositions(self._compositions, "physical").agg(["min", "max"]).to_numpy()

    @cached_property
    def _together(self) -> np.ndarray:
        """By atomic numbers, whether some sample holds both elements. 0 stands for none, and always is."""
        holds = (self._compositions.element_fractions() >= _PRESENT).astype(np.float32)
        together = np.pad(holds.T @ holds > 0, (1, 0), constant_values=True)
        # An element that no sample holds is a doubt of its own.
        unseen = ~np.isin(np.arange(len(SYMBOLS)), self._elements)
        return together | unseen | unseen[:, None]

    @cached_property
    def _usual_distance(self) -> float:
        """How far a sample is, at most and usually, from the closest different one."""
        sample = self.samples.take(slice(None, None, max(1, len(self.samples) // _SAMPLE_ROWS)))
        distances = self.nearest(sample, 8)[1]
        different = np.where(distances > 1e-6, distances, np.inf).min(axis=1)
        return float(np.quantile(np.where(np.isfinite(different), different, 0), _USUAL_SHARE))


def _only(rows: np.ndarray, doubts: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {reason: holds & rows for reason, holds in doubts.items()}
