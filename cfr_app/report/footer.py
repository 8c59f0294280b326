"""The line under a slide: data set, conditions, filters and caveat."""

from collections.abc import Sequence

from cfr_core.datasets import Dataset

Footer = Sequence[str | Dataset]


def footer_text(parts: Footer) -> str:
    """Empty parts are dropped, and a data set gives its name, size and filters."""
    texts = (_described(part) if isinstance(part, Dataset) else part for part in parts)
    return " · ".join(text.rstrip(".") for text in texts if text)


def _described(dataset: Dataset) -> str:
    recipe, limits = dataset.recipe, []
    if recipe.with_elements:
        limits.append(f"with {' or '.join(recipe.with_elements)}")
    if recipe.without_elements:
        limits.append(f"without {', '.join(recipe.without_elements)}")
    for sign, limit in (("≥", recipe.target_min), ("≤", recipe.target_max)):
        if limit is not None:
            limits.append(f"{dataset.target_name} {sign} {limit:g} {dataset.unit}".strip())
    return f"Data: {dataset.name}, {len(dataset):,} rows" + (f" ({'; '.join(limits)})" if limits else "")
