"""The line that says how a table's columns were understood, on every page and in every command."""

from collections.abc import Mapping, Sequence

import pandas as pd

from cfr_core.datasets import Dataset
from cfr_core.errors import listed
from cfr_core.tables import Table
from cfr_core.tables.doubts import doubts
from cfr_core.tables.roles import skipped_conditions

# By role, such as "formula", "target" or "pressure": its column, none, or several.
Columns = Mapping[str, str | Sequence[str] | None]


def _names(column: str | Sequence[str] | None) -> list[str]:
    return [column] if isinstance(column, str) else list(column or ())


def role_label(role: str) -> str:
    return role[0].upper() + role[1:] if role.islower() else role


def understood(table: Table, columns: Columns) -> tuple[str, list[str]]:
    """The line, and a warning for each column that holds implausible values."""
    used = [name for column in columns.values() for name in _names(column)]
    parts = [
        f"{role_label(role)}: {listed(_names(column), 8) or 'none'}." for role, column in columns.items()
    ]
    if skipped := skipped_conditions(table, used):
        looks = "they look like conditions" if len(skipped) > 1 else "it looks like a condition"
        parts.append(f"Not used, though {looks}: {listed(skipped, 8)}.")
    if not columns.get("formula", True) and (readings := table.elements.readings):
        parts.append(f"For a composition, take “{'” or “'.join(readings)}” as the formula.")
    return " ".join(parts), doubts(table, [name for name in used if name in table.numeric_columns])


def bounds_remark(dataset: Dataset, are_used: bool) -> str:
    """What becomes of rows such as ``<1.8``; empty if there are none."""
    if not (count := len(dataset.bounds)):
        return ""
    rows = f"{count:,} more rows give" if count > 1 else "1 more row gives"
    limit = f"<{dataset.bounds.limits[0]:g} {dataset.unit}".strip()
    fate = (
        "The blend learns from these too" if are_used else "These are left out: only the blend can use them"
    )
    return f"{rows} only an upper limit, such as {limit}. {fate}."


def reason_counts(left_out: pd.DataFrame) -> pd.DataFrame:
    """Each kind of reason, in the words of its first row, with its count and first line."""
    kinds = left_out["reason"].str.replace(r"“.*”| into line \d+| Did you mean .*", "", regex=True)
    grouped = left_out.groupby(kinds.rename("kind"))
    counts = grouped.agg(
        **{"Reason": ("reason", "first"), "Rows": ("line", "count"), "First line": ("line", "min")}
    )
    return counts.sort_values("Rows", ascending=False, kind="stable", ignore_index=True)
