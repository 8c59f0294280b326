"""Opening a saved model, or one that ships with the product."""

from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from cfr_core import storage
from cfr_core.errors import InputError
from cfr_core.prediction.model import Model

READY_SUPERCONDUCTORS = Path(__file__).parent / "data" / "superconductors.tcmodel"


class ReadyModel(NamedTuple):
    """``opener`` names the function that gives the model. It is imported only when asked for."""

    title: str
    opener: str


READY_MODELS = {
    "superconductors": ReadyModel("will it superconduct, and at what Tc", f"{__name__}:_superconductors"),
    "hydrides": ReadyModel("hydrides under pressure", "screening:HydrideEnsemble.bundled"),
}


@cache
def _superconductors() -> Model:
    return load_model(READY_SUPERCONDUCTORS)


def load_model(source: str | Path | bytes) -> Model:
    """Open any saved model.

    Parameters
    ----------
    source : path, bytes, "superconductors" or "hydrides"
        A model file or its content, or the name of a ready model.

    Returns
    -------
    Model

    Examples
    --------
    >>> answers = load_model("superconductors").answer(["MgB2"], level=0.8)
    """
    if isinstance(source, str) and source in READY_MODELS:
        return resolve_name(READY_MODELS[source].opener)()
    model = storage.load(source, "model")
    if not isinstance(model, Model):
        raise InputError(
            "This file holds no model that can predict. Download one from a page, or use fit --save."
        )
    return model
