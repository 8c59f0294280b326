"""The one interface of everything that answers for new rows."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeAlias

import pandas as pd

from cfr_core.errors import InputError
from cfr_core.prediction.known import KnownRows
from cfr_core.prediction.query import Query, as_table, read_query

LIQUID_NITROGEN_K = 77.0
Rows: TypeAlias = str | Iterable[str] | pd.DataFrame | Query


@dataclass(frozen=True)
class Signature:
    """What a model takes and gives.

    ``units`` names its numeric inputs and ``typical`` has a usual value of each. ``threshold`` is the
    class limit: a default, unless the model ``is_classifier`` and gives a probability alone.
    """

    needs_formula: bool = True
    units: dict[str, str] = field(default_factory=dict)
    typical: dict[str, float] = field(default_factory=dict)
    descriptors: str | None = None
    quantity: str = "Tc"
    unit: str = "K"
    threshold: float = LIQUID_NITROGEN_K
    is_classifier: bool = False

    @property
    def title(self) -> str:
        return f"{self.quantity} ({self.unit})" if self.unit else self.quantity


class Model(ABC):
    """A fitted model with all it needs to answer for new compounds or rows.

    A new kind of model gives ``signature``, ``methods`` and ``_answer``, and may give ``_explain``
    and ``known_rows``.

    Examples
    --------
    >>> from cfr_core import load_model
    >>> answers = load_model("superconductors").answer(["MgB2", "Nb3Sn"])
    """

    @property
    @abstractmethod
    def signature(self) -> Signature:
        """The required inputs, and the quantity that is predicted."""

    @abstractmethod
    def methods(self) -> str:
        """How the model was made, as a paragraph for reports."""

    @abstractmethod
    def _answer(self, query: Query, level: float, threshold: float) -> pd.DataFrame: ...

    def _explain(self, query: Query) -> tuple[float, pd.Series]:
        raise InputError("This kind of model cannot take its answers apart.")

    @property
    def known_rows(self) -> KnownRows | None:
        """The measurements behind the model, if it holds them."""
        return None

    def answer(self, rows: Rows, level: float = 0.9, threshold: float | None = None) -> pd.DataFrame:
        """Answer for each row, in order.

        Parameters
        ----------
        rows : formulas or DataFrame
            A DataFrame has a formula column and the model's numeric inputs, matched by name.
        level : float
            How often the interval should hold the measured value.
        threshold : float, optional
            The limit for ``probability``; by default the model's own.

        Returns
        -------
        DataFrame
            ``probability`` and ``support``, after ``value``, ``low`` and ``high`` where the model has
            them. The interval is NaN if too few rows were held out to back the level.
        """
        own = self.signature.threshold
        if self.signature.is_classifier and threshold not in (None, own):
            raise InputError(f"This model was fitted for the limit {own:g}. Fit another for {threshold:g}.")
        answers = self._answer(self.read(rows), level, own if threshold is None else threshold)
        return answers.set_axis(rows.index) if isinstance(rows, pd.DataFrame | pd.Series) else answers

    def explain(self, rows: Rows, row: int = 0) -> tuple[float, pd.Series]:
        """The average prediction, and what each feature adds to it for one of the rows."""
        return self._explain(self.read(rows).take(row))

    def neighbours(self, rows: Rows) -> list[str] | None:
        """For each row, the model's nearest known rows in words."""
        query, known = self.read(rows), self.known_rows
        return known.neighbours(query.compositions, query.columns, self.signature.unit) if known else None

    def read(self, rows: Rows) -> Query:
        """The rows as the model takes them. Raises InputError for the first that cannot be read."""
        if isinstance(rows, Query):
            return rows
        query = read_query(as_table(rows), self.signature.needs_formula, self.signature.units)
        for line, reason in query.left_out.iloc[:1, :2].to_numpy():
            raise InputError(f"Row {line}: {reason}")
        return query
