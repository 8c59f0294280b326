"""The search for pairs of features that act on the target only through x_i^a x_j^b.

That holds where (x_i df/dx_i, x_j df/dx_j) is parallel to one (a, b) at every row. Here f is a
small smooth network, whose gradient follows exactly from its weights.
"""

import warnings
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from cfr_core.checks import require_whole
from cfr_core.descriptors import describe_feature
from cfr_core.errors import InputError
from cfr_core.evaluation.scores import error_scores
from cfr_core.parallel import Runner
from cfr_core.parallel.blas import one_blas_thread

INVARIANT, NO_GROUP = "Invariant group", "No group"
POOR_FIT, NO_EFFECT, NOT_POSITIVE = (
    "Undecided: the network fits poorly",
    "Undecided: a feature has almost no effect",
    "Undecided: powers need positive values",
)
MAX_SCATTER_DEGREES = 4.0
MIN_R2 = 0.5
SYNTHETIC_LAW = "y = √g + ln g + x3 + x4², where g = x1² / x2³"
SYNTHETIC_RATIO = -1.5

_MIN_ROWS = 50
_MAX_ROWS = 5000
_NETWORKS = 4
_VALIDATION_SHARE = 0.15
# In standard deviations of the target per standard deviation of the feature.
_MIN_EFFECT = 0.02


@dataclass(frozen=True)
class InvariantSearch:
    """Which pairs of features act only through one product of powers.

    Attributes
    ----------
    pairs : DataFrame
        first, second, verdict, ratio (b / a) and scatter, the best aligned pair first. Scatter is the RMS
        angle, in degrees, between the rows' gradients and their common direction.
    r2 : float
        The network's, on rows it did not see.
    sensitivities : DataFrame
        x df/dx of the tested columns.
    """

    pairs: pd.DataFrame
    r2: float
    sensitivities: pd.DataFrame

    @property
    def groups(self) -> pd.DataFrame:
        return self.pairs[self.pairs.verdict == INVARIANT]

    def to_frame(self) -> pd.DataFrame:
        names = self.pairs[["first", "second"]].map(lambda column: describe_feature(column).label)
        table = self.pairs.assign(**names, ratio=self.pairs.ratio.where(self.pairs.verdict == INVARIANT))
        return table.set_axis(["Feature x", "Feature y", "Verdict", "b / a", "Scatter (°)"], axis="columns")

    def summary(self) -> str:
        groups = self.to_frame().loc[self.groups.index].to_numpy()
        found = "; ".join(f"{x} with {y}, b / a = {ratio:.3g}" for x, y, _, ratio, _ in groups)
        decided = self.pairs.verdict.isin([INVARIANT, NO_GROUP]).sum()
        verdict = f"Groups found: {found}" if found else "No invariant group was found"
        return f"{verdict}. Decided pairs: {decided} of {len(self.pairs)}. The network's R² is {self.r2:.2f}."

    def methods(self) -> str:
        return (
            f"Pairs among {self.sensitivities.shape[1]} features were tested for groups x^a y^b with the "
            f"gradients of {_NETWORKS} averaged tanh networks (validation R² {self.r2:.2f}); a pair counts "
            f"as a group if its gradients scatter by at most {MAX_SCATTER_DEGREES:g}° about one direction."
        )


def find_invariant_groups(
    features: pd.DataFrame,
    target: np.ndarray,
    n_tested: int = 10,
    seed: int = 0,
    runner: Runner | None = None,
) -> InvariantSearch:
    """Model the target on all the columns, and test pairs of them for acting only as x^a y^b.

    Parameters
    ----------
    features : DataFrame
    target : array
    n_tested : int
        Every pair among this many first columns is tested.
    seed : int
    runner : Runner, optional
        Spreads and stores the work.

    Returns
    -------
    InvariantSearch
    """
    require_whole("n_tested", n_tested, 2, 100)
    features = features.loc[:, features.nunique() > 1]
    if features.shape[1] < 2 or len(features) < _MIN_ROWS or not np.ptp(target):
        raise InputError(
            f"The search needs {_MIN_ROWS} rows, and two features and a target that vary. Add data."
        )
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(features))[:_MAX_ROWS]
    values, target = features.to_numpy(float)[rows], np.asarray(target, float)[rows]
    # A power law is simplest in logarithms, which exist only for positive columns.
    is_logged = (values > 0).all(axis=0)
    inputs = np.log(values, out=values.copy(), where=is_logged)
    spread = inputs.std(axis=0)
    inputs, target = (inputs - inputs.mean(axis=0)) / spread, (target - target.mean()) / target.std()

    n_checked = int(_VALIDATION_SHARE * len(rows))
    pieces = [(inputs, target, n_checked, int(network)) for network in rng.integers(2**31, size=_NETWORKS)]
    fits = (runner or Runner()).map("Training networks", _fit_network, pieces)
    predicted, gradients = (np.mean(part, axis=0) for part in zip(*fits, strict=True))
    r2 = error_scores(target[:n_checked], predicted[:n_checked])["r2"]
    sensitivities = gradients / spread * np.where(is_logged, 1, values)
    effects = np.sqrt(np.mean(gradients**2, axis=0))

    def judge(pair: list[int]) -> tuple[str, float, float]:
        usable = (values[:, pair] > 0).all(axis=1)
        if (values[:, pair] < 0).any() or usable.sum() < _MIN_ROWS:
            return NOT_POSITIVE, np.nan, np.nan
        if effects[pair].min() < _MIN_EFFECT:
            return NO_EFFECT, np.nan, np.nan
        ratio, scatter = common_direction(sensitivities[usable][:, pair])
        return (
            POOR_FIT if r2 < MIN_R2 else INVARIANT if scatter <= MAX_SCATTER_DEGREES else NO_GROUP,
            ratio,
            scatter,
        )

    tested = features.columns[:n_tested]
    verdicts = [(tested[i], tested[j], *judge([i, j])) for i, j in combinations(range(len(tested)), 2)]
    pairs = pd.DataFrame(verdicts, columns=["first", "second", "verdict", "ratio", "scatter"])
    shown = pd.DataFrame(sensitivities[:1000, : len(tested)], columns=tested)
    return InvariantSearch(pairs.sort_values("scatter", ignore_index=True), r2, shown)


def common_direction(sensitivities: np.ndarray) -> tuple[float, float]:
    """The ratio b / a of the line that the two columns lie on, and their scatter about it in degrees.

    Each column is scaled first; otherwise a weak feature would seem parallel to any strong one.
    """
    sizes = np.linalg.norm(sensitivities, axis=0)
    cosine = np.clip(np.prod(sensitivities / sizes, axis=1).sum(), -1, 1)
    return float(np.copysign(sizes[1] / sizes[0], cosine)), float(np.degrees(np.arccos(abs(cosine))) / 2)


def synthetic_check(seed: int = 0, runner: Runner | None = None) -> InvariantSearch:
    """The search on SYNTHETIC_LAW with 1% noise: x1 and x2 form its only group, with b / a = -1.5.

    Parameters
    ----------
    seed : int
    runner : Runner, optional
        Spreads and stores the work.

    Returns
    -------
    InvariantSearch

    Examples
    --------
    >>> pairs = synthetic_check().pairs
    """
    rng = np.random.default_rng(seed)
    x = pd.DataFrame(rng.uniform(1, 3, (1500, 4)), columns=["x1", "x2", "x3", "x4"])
    group = x.x1**2 / x.x2**3
    law = (np.sqrt(group) + np.log(group) + x.x3 + x.x4**2).to_numpy()
    return find_invariant_groups(x, law + rng.normal(0, 0.01 * law.std(), len(law)), seed=seed, runner=runner)


def network_gradients(network: Any, inputs: np.ndarray) -> np.ndarray:
    """The gradient of a fitted tanh ``MLPRegressor`` at each row, by back-propagation."""
    activations = [inputs]
    for weights, biases in zip(network.coefs_[:-1], network.intercepts_[:-1], strict=True):
        activations.append(np.tanh(activations[-1] @ weights + biases))
    gradients = network.coefs_[-1].T
    for weights, activation in zip(network.coefs_[-2::-1], activations[:0:-1], strict=True):
        gradients = (gradients * (1 - activation**2)) @ weights.T
    return gradients


def _fit_network(
    inputs: np.ndarray, target: np.ndarray, n_checked: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor

    network = MLPRegressor(
        hidden_layer_sizes=(24, 12),
        activation="tanh",
        solver="lbfgs",
        alpha=0.05,
        max_iter=400,
        tol=1e-6,
        random_state=seed,
    )
    # The fixed number of steps is the regulariser; the validation R² says whether it was enough.
    with one_blas_thread(), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(inputs[n_checked:], target[n_checked:])
    return network.predict(inputs), network_gradients(network, inputs)
