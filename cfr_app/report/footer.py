"""The line under a slide: data set, conditions, filters and caveat."""

from collections.abc import Sequence

from cfr_core.datasets import PUBLIC_DATA, Dataset

Footer = Sequence[str | Dataset]


def footer_text(parts: Footer) -> str:
    """Empty parts are dropped, and a data set gives its name, size and filters."""
    texts = (_described(part) if isinstance(part, Dataset) else part for part in parts)
    return " · ".join(text.rstrip(".") for text in texts if text)


def data_line(name: str) -> str:
    """Inside the app "Literature" is a name; an audience needs its source."""
    return (
        "Data: the literature in NIMS SuperCon"
        if name == PUBLIC_DATA["literature"].title
        else f"Data: {name}"
    )


def _described(dataset: Dataset) -> str:
    limits = dataset.recipe.filters(dataset.target_name, dataset.unit)
    if added := int((~dataset.is_own).sum()):
        limits.append(f"{added:,} from the literature, not scored")
    return f"{data_line(dataset.name)}, {len(dataset):,} rows" + (f" ({'; '.join(limits)})" if limits else "")
