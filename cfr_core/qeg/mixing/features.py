"""One or two new axes, mixed from many features so that the classes come apart."""

from copy import copy
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from cfr_core.checks import require_choice, require_whole
from cfr_core.errors import InputError
from cfr_core.parallel.blas import one_blas_thread
from cfr_core.qeg.gaussian_classes import class_members
from cfr_core.qeg.mixing.distances import DISTANCES
from cfr_core.qeg.mixing.genetic_search import OBJECTIVES, search_genetically, unit_columns
from cfr_core.qeg.mixing.gradient_search import search_by_gradient

FORMS = ("linear", "power")
SEARCHES = ("gradient", "genetic")
# A feature may pass its training range by this share of that range before the row counts as outside.
_RANGE_MARGIN = 0.1


class MixedFeatures(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Trezza and Chiavazzo's mixed features, scaled to [0, 1] on the training rows.

    Features are first put in [1, 2] as x; new rows are clipped to that range.

    Parameters
    ----------
    n_components : 1 or 2
    form : "linear" or "power"
        sum(a x), or prod(x ** a). Each column of a (``weights_``) has length 1.
    search : "gradient" or "genetic"
        The genetic search is the paper's, and the next settings steer it.
    distance : "bhattacharyya", "earth_movers" or "neighbours"
    objective : "single" or "pareto"
        The latter keeps ``front_`` and takes its utopia point.
    population, generations : int
    random_state : int or None

    Examples
    --------
    >>> from cfr_core.datasets import load_dataset
    >>> data = load_dataset("bundled")
    >>> points = MixedFeatures(random_state=0).fit_transform(data.features, data.target >= 77)
    """

    def __init__(
        self,
        n_components: int = 2,
        form: str = "linear",
        search: str = "gradient",
        distance: str = "bhattacharyya",
        objective: str = "single",
        population: int = 100,
        generations: int = 100,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.form = form
        self.search = search
        self.distance = distance
        self.objective = objective
        self.population = population
        self.generations = generations
        self.random_state = random_state

    @one_blas_thread()
    def fit(self, X: Any, y: Any, memberships: np.ndarray | None = None) -> Self:
        """``y`` holds the classes, two or more.

        ``memberships`` (rows x sorted classes, summing to 1 in a row) can tell the gradient search
        which rows only just belong to their class.
        """
        self._check_settings()
        X, y = validate_data(self, X, y, dtype=float)
        check_classification_targets(y)
        classes = np.unique(y, return_inverse=True)[1]
        if not classes.any():
            raise InputError(
                "The rows hold one class only, so there is nothing to separate. Move the threshold."
            )
        self.feature_low_, self.feature_span_ = X.min(axis=0), np.ptp(X, axis=0)
        terms = self._terms(X)
        self.term_spread_ = terms.std(axis=0)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))

        if self.search == "gradient":
            labels = class_members(classes) if memberships is None else np.transpose(memberships)
            if labels.shape != (classes.max() + 1, len(X)):
                raise InputError("memberships needs a row for each row of X and a column for each class.")
            self.front_, self.point_ = None, 0
            self.candidates_ = unit_columns(
                search_by_gradient(terms, classes, labels, self.n_components, rng)
            )[None]
        else:
            settings = ("n_components", "distance", "objective", "population", "generations")
            front = search_genetically(
                terms, classes, self._mix, rng, **{n: getattr(self, n) for n in settings}
            )
            self.front_, self.point_, self.candidates_ = front, front.utopia, front.weights
        mixed = (self._mix(terms, weights) for weights in self.candidates_)
        self.ranges_ = np.array([(axes.min(axis=0), np.ptp(axes, axis=0)) for axes in mixed])
        return self

    @property
    def _n_features_out(self) -> int:
        return self.weights_.shape[1]

    @property
    def weights_(self) -> np.ndarray:
        """The loadings a, features x components."""
        return self.candidates_[self.point_]

    def influence(self) -> np.ndarray:
        """Each feature's share of each axis: its loading times its spread, summing to 1 in size."""
        effects = self.weights_ * self.term_spread_[:, None]
        return effects / np.maximum(np.abs(effects).sum(axis=0), 1e-300)

    def at_point(self, point: int) -> Self:
        """A copy that uses another point of the Pareto front."""
        check_is_fitted(self)
        require_whole("The Pareto point", point, 0, len(self.candidates_) - 1)
        chosen = copy(self)
        chosen.point_ = point
        return chosen

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        terms = self._terms(validate_data(self, X, dtype=float, reset=False))
        low, span = self.ranges_[self.point_]
        return (self._mix(terms, self.weights_) - low) / np.where(span, span, 1)

    def is_outside(self, X: Any) -> np.ndarray:
        """Rows with a feature well beyond its training range, which clipping would hide."""
        check_is_fitted(self)
        offsets = validate_data(self, X, dtype=float, reset=False) - self.feature_low_
        margin = _RANGE_MARGIN * self.feature_span_ + 1e-9 * np.abs(self.feature_low_)
        return ((offsets < -margin) | (offsets > self.feature_span_ + margin)).any(axis=1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _check_settings(self) -> None:
        require_whole("n_components", self.n_components, 1, 2)
        require_choice("form", self.form, FORMS)
        require_choice("search", self.search, SEARCHES)
        require_choice("distance", self.distance, DISTANCES)
        require_choice("objective", self.objective, OBJECTIVES)
        require_whole("population", self.population, 4, 2000)
        require_whole("generations", self.generations, 1, 10_000)

    def _terms(self, X: np.ndarray) -> np.ndarray:
        """What the weights multiply: x for the linear form, log x for the power form."""
        scaled = 1 + np.clip(
            (X - self.feature_low_) / np.where(self.feature_span_, self.feature_span_, np.inf), 0, 1
        )
        return np.log(scaled) if self.form == "power" else scaled

    def _mix(self, terms: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.exp(terms @ weights) if self.form == "power" else terms @ weights
